"""What programs can rely on, as one fact a line. Run it to add the new facts to surface/."""

import asyncio
import inspect
import json
import re
from enum import EnumType
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from mcp import Client

from moothall.adapters.bootstrap import open_application, web_app
from moothall.adapters.cli.main import create_app
from moothall.adapters.embedded import Moothall
from moothall.adapters.mcp.server import create_server
from moothall.adapters.settings import Settings, load_settings

FOLDER = Path(__file__).with_name("surface")


def schema_facts(name, schema, sent, named=None):
    """`sent` is for what a caller sends. `named` collects the schemas that are referred to."""
    for option in (*schema.get("anyOf", ()), *schema.get("oneOf", ())):
        yield from schema_facts(name, option, sent, named)
    if reference := schema.get("$ref"):
        yield f"{name} is {(target := reference.rpartition('/')[2])}"
        named.append((target, sent))
    if values := schema.get("enum"):
        yield from (f"{name} may be {json.dumps(value)}" for value in values)
    elif "type" in schema:
        yield f"{name} is {schema['type']}"
    if sent and "default" in schema and not isinstance(schema["default"], dict):
        yield f"{name} defaults to {json.dumps(schema['default'])}"
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            yield from schema_facts(f"{name}[]", schema[key], sent, named)
    for field, inner in schema.get("properties", {}).items():
        yield from schema_facts(f"{name}.{field}", inner, sent, named)
    if sent and "properties" in schema:
        yield f"{name} requires only [{', '.join(sorted(schema.get('required', ())))}]"


def openapi():
    with (
        TemporaryDirectory() as home,
        open_application(settings := load_settings(home=home)) as application,
    ):
        document = web_app(application, settings).openapi()
    named = []
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            yield from _operation_facts(f"{method.upper()} {path}", operation, named)
    done = set()
    for name, sent in named:
        if (name, sent) not in done:
            done.add((name, sent))
            yield from schema_facts(name, document["components"]["schemas"][name], sent, named)


def _operation_facts(route, operation, named):
    yield f"{route} needs {operation.get('x-scope', 'no key')}"
    for parameter in operation.get("parameters", ()):
        name = f"{route} {parameter['in']} {parameter['name']}"
        yield from schema_facts(name, parameter["schema"], True, named)
    bodies = {"body": operation.get("requestBody", {}), **operation["responses"]}
    for status, body in bodies.items():
        yield f"{route} {status}"
        for media, content in body.get("content", {}).items():
            name = f"{route} {status} {media}"
            yield from schema_facts(name, content.get("schema", {}), status == "body", named)


def mcp():
    """As a client is told, so that what the server stops listing counts as removed."""

    async def listings():
        async with Client(create_server(None)) as client:
            return (
                (await client.list_tools()).tools,
                (await client.list_prompts()).prompts,
                (await client.list_resource_templates()).resource_templates,
            )

    tools, prompts, templates = asyncio.run(listings())
    for tool in tools:
        yield tool.name
        yield from schema_facts(tool.name, tool.input_schema, True)
    for prompt in prompts:
        yield from (f"prompt {prompt.name} takes {argument.name}" for argument in prompt.arguments)
    yield from (f"resource {each.uri_template} is {each.mime_type}" for each in templates)


def cli(command=None, path="moothall"):
    command = command or typer.main.get_command(create_app())
    yield f"{path} requires only [{', '.join(p.opts[0] for p in command.params if p.required)}]"
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    yield from (f"{path} argument {n} is {p.name}" for n, p in enumerate(arguments, 1))
    for option in (p for p in command.params if p not in arguments):
        for flag in (*option.opts, *option.secondary_opts):
            yield f"{path} {flag}{'' if option.is_flag else ' VALUE'}"
        if isinstance(choices := option.type_descriptor.annotation, EnumType):
            yield from (f"{path} {option.opts[0]} may be {choice.value}" for choice in choices)
    for name, inner in getattr(command, "commands", {}).items():
        yield from cli(inner, f"{path} {name}")


def python():
    yield from (f"setting {name}" for name in Settings.model_fields)
    for name, method in inspect.getmembers(Moothall, inspect.isfunction):
        if name.startswith("__") or not name.startswith("_"):
            parameters = inspect.signature(method).parameters.values()
            for place, p in enumerate(parameters):
                positional = p.kind is p.POSITIONAL_OR_KEYWORD
                yield f"Moothall.{name} takes {p.name}{f' at {place}' if positional else ''}"


SURFACES = {facts.__name__: facts for facts in (openapi, mcp, cli, python)}


def recorded(name):
    return set((FOLDER / f"{name}.txt").read_text("utf-8").splitlines())


def lost(before, now):
    """A request that needs less than it did keeps the promise of needing only so much."""
    needed = dict(filter(None, map(_needs, now)))

    def kept(fact):
        name, fields = _needs(fact) or (None, None)
        return name in needed and needed[name] <= fields

    return sorted(fact for fact in before - now if not kept(fact))


def _needs(fact):
    name, found, fields = fact.partition(" requires only ")
    return (name, set(re.findall(r"[^][, ]+", fields))) if found else None


if __name__ == "__main__":
    for name, facts in SURFACES.items():
        (path := FOLDER / f"{name}.txt").touch()
        lines = sorted(recorded(name) | set(facts()))
        path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
