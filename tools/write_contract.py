"""Write the `.proto` files and the OpenAPI document from the pydantic messages: `make contract`."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from protobuf.wkt import FileDescriptorSet
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from moothall.adapters.bootstrap import open_application, web_app
from moothall.adapters.http.rpc.contract import PREFIX
from moothall.adapters.http.rpc.streams import STREAMS, WatchedEvent, event_field
from moothall.adapters.settings import load_settings
from moothall.domain.events.registry import KNOWN_TYPES
from proto_text import Numbers, Package, Schema, block, comment_lines, key_of

ROOT = Path(__file__).parent.parent
_API, _EVENTS = "moothall.v1", "moothall.events.v1"
_ANSWERS_FILE, _EVENTS_FILE = "moothall/v1/types.proto", "moothall/events/v1/events.proto"


class _Method(NamedTuple):
    service: str
    name: str
    request: str
    answer: str
    comment: str
    is_stream: bool = False


def contract_files() -> dict[Path, str]:
    """The text of each file, as it should be."""
    document = _openapi()
    protos = {**dict(_service_files(document)), _EVENTS_FILE: _events_file()}
    files = {ROOT / "proto" / name: text for name, text in protos.items()}
    return files | {ROOT / "docs/openapi.json": json.dumps(document, indent=1) + "\n"}


def _openapi() -> dict[str, Any]:
    with TemporaryDirectory() as home:
        settings = load_settings(home=Path(home)).model_copy(update={"database_url": None})
        with open_application(settings) as application:
            return web_app(application, settings).openapi()


def _service_files(document: Schema) -> Iterator[tuple[str, str]]:
    schemas = _schemas_of([WatchedEvent, *STREAMS.values()]) | document["components"]["schemas"]
    package, methods = Package(schemas, _numbers(_API)), list(_methods(document, schemas))
    package.names = {method.request: f"{method.name}Request" for method in methods}
    sent = package.reached_from([method.request for method in methods])
    shared = (sent | package.reached_from([m.answer for m in methods])) - package.names.keys()
    messages = [
        package.message(package.name_of(k), schemas[k], is_sent=k in sent) for k in sorted(shared)
    ]
    yield _ANSWERS_FILE, _file(_API, messages)

    services = defaultdict(list)
    for method in methods:
        services[method.service].append(method)
    for service, own in services.items():
        lines = [line for method in own for line in _rpc(method, package)]
        requests = (
            package.message(f"{m.name}Request", schemas[m.request], is_sent=True) for m in own
        )
        name = f"moothall/v1/{service.removesuffix('Service').lower()}_service.proto"
        yield name, _file(_API, [block(f"service {service}", lines), *requests], _ANSWERS_FILE)


def _methods(document: Schema, schemas: Schema) -> Iterator[_Method]:
    for path, operations in document["paths"].items():
        if path.startswith(PREFIX):
            operation = operations["post"]
            bodies = (operation["requestBody"], operation["responses"]["200"])
            request, answer = (key_of(b["content"]["application/json"]["schema"]) for b in bodies)
            about = operation.get("description") or schemas[request].get("description", "")
            service, name = path.removeprefix(PREFIX).split("/")
            yield _Method(service, name, request, answer, f"{about} Scope: {operation['x-scope']}.")
    for path, query in STREAMS.items():
        service, name = path.removeprefix(PREFIX).split("/")
        comment = f"{query.__doc__} Scope: {query.needs}."
        yield _Method(service, name, name, WatchedEvent.__name__, comment, is_stream=True)


def _rpc(method: _Method, package: Package) -> list[str]:
    answer = "stream " * method.is_stream + package.name_of(method.answer)
    declared = f"rpc {method.name}({method.name}Request) returns ({answer});"
    return [*comment_lines(method.comment), declared]


def _events_file() -> str:
    package = Package(_schemas_of(KNOWN_TYPES.values()), _numbers(_EVENTS))
    kinds = {event_field(name): event.__name__ for name, event in KNOWN_TYPES.items()}
    about = "An event's data. With none of these set, it is of a type that is newer than this file."
    keys = sorted(package.reached_from(list(kinds.values())))
    messages = (package.message(package.name_of(key), package.schemas[key]) for key in keys)
    return _file(_EVENTS, [package.one_of("Event", about, kinds), *messages])


def _schemas_of(models: Iterable[type[BaseModel]]) -> dict[str, Schema]:
    return dict(models_json_schema([(model, "validation") for model in models])[1]["$defs"])


def _numbers(package: str) -> Numbers:
    """As they were last compiled."""
    compiled = FileDescriptorSet.from_binary((ROOT / "proto/contract.binpb").read_bytes())
    return {
        message.name: {field.name: field.number for field in message.field}
        for file in compiled.file
        if file.package == package
        for message in file.message_type
    }


def _file(package: str, parts: list[str], *imports: str) -> str:
    body = "\n\n".join(parts)
    needed = {"google/protobuf/struct.proto": "google.protobuf.", _EVENTS_FILE: f"{_EVENTS}."}
    names = sorted([*imports, *(name for name, mark in needed.items() if mark in body)])
    heading = [
        "// Written by `make contract` from the pydantic messages. Change those, not this file.",
        'syntax = "proto3";',
        f"package {package};",
        "\n".join(f'import "{name}";' for name in names),
    ]
    return "\n\n".join([*heading, body]) + "\n"


if __name__ == "__main__":
    for path, text in contract_files().items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8", newline="\n")
