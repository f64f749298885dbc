"""`moothall mcp` as a child process, through the SDK's real client, for synchronous tests."""

import json
import os
from contextlib import ExitStack, asynccontextmanager, contextmanager
from functools import partial

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from support.api import bearer
from support.command_line import MOOTHALL
from support.model_server import PATIENCE

THREAD = "2026-01-05-t"


class McpClient:
    """A call is on the thread THREAD unless it names another; a tool with none ignores it."""

    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def request(self, method, *arguments, **options):
        return self.portal.call(partial(getattr(self.client, method), *arguments, **options))

    def start(self, tool, **arguments):
        return self.portal.start_task_soon(
            self.client.call_tool, tool, {"thread_id": THREAD} | arguments
        )

    def __call__(self, tool, **arguments):
        result = self.start(tool, **arguments).result(PATIENCE)
        assert not result.is_error, result.content[0].text
        return parsed(result)

    def refusal(self, tool, **arguments):
        result = self.start(tool, **arguments).result(PATIENCE)
        assert result.is_error, result.content[0].text
        return result.content[0].text


def parsed(result):
    (block,) = result.content
    value = json.loads(block.text) if block.text.startswith("{") else block.text
    assert result.structured_content in (value, {"result": value})
    return value


@contextmanager
def mcp_client(home, *, pid_file=None, arguments=(), **environment):
    """With `pid_file`, the server writes its process id there, so that a test can kill it."""
    command = [str(MOOTHALL), "mcp", *arguments]
    if pid_file:
        command = ["/bin/sh", "-c", 'echo $$ > "$0"; exec "$@"', str(pid_file), *command]
    environment = {**os.environ, "MOOTHALL_HOME": str(home), "HOME": str(home), **environment}
    server = StdioServerParameters(command=command[0], args=command[1:], env=environment)
    with ExitStack() as stack:
        portal = stack.enter_context(start_blocking_portal())
        yield McpClient(
            portal, stack.enter_context(portal.wrap_async_context_manager(Client(server)))
        )


@contextmanager
def mcp_over_http(api, key=None, mode="auto"):
    """`mode="legacy"` shakes hands first, as clients from before 2026 do."""

    @asynccontextmanager
    async def connected():
        headers = bearer(key) if key else {}
        async with httpx2.AsyncClient(headers=headers, timeout=PATIENCE, trust_env=False) as http:
            transport = streamable_http_client(f"{api.origin}/mcp", http_client=http)
            async with Client(transport, mode=mode) as client:
                yield client

    with start_blocking_portal() as portal, portal.wrap_async_context_manager(connected()) as c:
        yield McpClient(portal, c)
