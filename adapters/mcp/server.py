"""The MCP server: listing and calling the tools, the resources and the prompt."""

import asyncio
import json
from collections.abc import Callable, Mapping
from contextlib import aclosing
from importlib.metadata import version
from typing import Any, TypeVar

from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from pydantic import ValidationError

from moothall.adapters.mcp import guidance, resources
from moothall.adapters.mcp.catalogue import CORE_TOOLS, TOOLS
from moothall.adapters.mcp.tool import Result, Session, Tool
from moothall.application.app import Client
from moothall.application.messages.caller import Caller
from moothall.application.messages.fields import explain
from moothall.domain.errors import InvalidInput, MoothallError, NotFound
from moothall.domain.texts import clean, shorten

T = TypeVar("T")

_PROMPT = types.Prompt(
    name="debate_agent",
    description="The system prompt for one of the three roles.",
    arguments=[types.PromptArgument(name="role", description="Wind, Wall or Door", required=True)],
)


def create_server(
    client_of: Callable[[Any], Client], wait_seconds: float | None = None, *, core: bool = False
) -> Server[Any]:
    """`client_of` is given the HTTP request, if there is one."""
    tools = CORE_TOOLS if core else TOOLS

    async def list_tools(*_: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_describe(tool) for tool in tools.values()])

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        async def progress(count: float, message: str) -> None:
            await context.session.report_progress(count, None, message)

        try:
            client = client_of(context.request)
            tool = _parse(tools, params.name, params.arguments or {}, client.caller)
            return _success(tool, await tool.call(Session(client, progress, wait_seconds)))
        except MoothallError as error:
            return types.CallToolResult(content=[_text(str(error))], is_error=True)

    async def list_prompts(*_: Any) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[_PROMPT])

    async def get_prompt(_: Any, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        return await _or_protocol_error(_prompt, params)

    async def list_templates(*_: Any) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=resources.TEMPLATES)

    async def list_resources(context: Any, params: Any) -> types.ListResourcesResult:
        return await _or_protocol_error(
            resources.list_resources, client_of(context.request), params and params.cursor
        )

    async def read_resource(context: Any, params: Any) -> types.ReadResourceResult:
        return await _or_protocol_error(
            resources.read_resource, client_of(context.request), str(params.uri)
        )

    return Server(
        "moothall",
        version=version("moothall"),
        instructions=guidance.CORE_INSTRUCTIONS if core else guidance.INSTRUCTIONS,
        get_tool_input_schema=lambda _: None,  # no argument is mirrored in a header
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
        on_list_resource_templates=list_templates,
        on_list_resources=list_resources,
        on_read_resource=read_resource,
    )


async def serve_on_stdio(
    client: Client, wait_seconds: float | None = None, *, core: bool = False
) -> None:
    server = create_server(lambda _: client, wait_seconds, core=core)
    server.middleware.clear()  # only the SDK's tracing, for which no exporter is ever set up
    async with aclosing(client.application), stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _describe(tool: type[Tool]) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=" ".join((tool.__doc__ or "").split()),
        input_schema=tool.input_schema(),
        annotations=types.ToolAnnotations(
            read_only_hint=tool.effect == "reads",
            destructive_hint=tool.effect == "destroys",
            open_world_hint=tool.reaches_out,
        ),
    )


def _parse(
    tools: Mapping[str, type[Tool]], name: str, arguments: dict[str, Any], caller: Caller
) -> Tool:
    if name not in tools:
        raise NotFound(f"There is no tool named '{shorten(name, 80)}'.")
    caller.require(tools[name].sends)
    try:
        return tools[name].from_arguments(arguments)
    except ValidationError as error:
        raise InvalidInput(explain(error.errors())) from None


def _success(tool: Tool, result: Result | str) -> types.CallToolResult:
    text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)
    structured = {"result": result} if tool.wrapped else result
    return types.CallToolResult(
        content=[_text(text)], structured_content=structured, is_error=False
    )


def _text(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=clean(text))


def _prompt(params: types.GetPromptRequestParams) -> types.GetPromptResult:
    if params.name != _PROMPT.name:
        raise NotFound(f"The one prompt is {_PROMPT.name}.")
    text = guidance.role_prompt((params.arguments or {}).get("role", ""))
    return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=_text(text))])


async def _or_protocol_error(work: Callable[..., T], *arguments: Any) -> T:
    try:
        return await asyncio.to_thread(work, *arguments)
    except MoothallError as error:
        raise MCPError(code=types.INVALID_PARAMS, message=str(error)) from None
