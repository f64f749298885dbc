"""The .proto files say what the pydantic messages do, and every stored event fits them."""

import gzip
import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from protobuf import DescFieldValueScalar, DescMessage, ScalarType

from moothall.adapters.http.rpc.contract import methods
from moothall.adapters.http.rpc.proto_json import from_proto_json, kind_of
from moothall.adapters.http.rpc.server import as_message
from moothall.adapters.http.rpc.streams import event_field, watched
from moothall.application.messages.streams import Fed, FedEvent
from moothall.domain.events.registry import KNOWN_TYPES
from proto_text import Package
from support.command_line import MOOTHALL, ROOT
from support.rpc import path_of, plain
from write_contract import contract_files

BUF = MOOTHALL.with_name("buf")
RECORDED = Path(__file__).with_name("surface") / "contract.binpb"


def test_the_files_are_those_that_the_messages_give():
    files = contract_files()
    stale = [path.name for path, text in files.items() if path.read_text("utf-8") != text]
    assert stale == [], "run `make snapshots`"
    assert set((ROOT / "proto").rglob("*.proto")) == files.keys() - {ROOT / "docs/openapi.json"}


def test_the_server_and_the_record_have_the_compiled_files():
    build = [BUF, "build", ROOT / "proto", "--exclude-source-info", "--as-file-descriptor-set"]
    compiled = subprocess.run([*build, "-o", "-"], check=True, capture_output=True).stdout
    assert compiled == (ROOT / "proto/contract.binpb").read_bytes() == RECORDED.read_bytes()


def test_buf_sees_a_field_that_changes_its_number(tmp_path):
    shutil.copytree(ROOT / "proto", tmp_path / "proto")
    changed = tmp_path / "proto/moothall/v1/debate_service.proto"
    changed.write_text(changed.read_text("utf-8").replace("topic = 1;", "topic = 900;"), "utf-8")
    ran = subprocess.run(
        [BUF, "breaking", tmp_path / "proto", "--against", RECORDED], capture_output=True
    )
    assert b'field "1" with name "topic"' in ran.stdout


def test_no_released_contract_is_broken():
    released = list(Path(__file__).parent.glob("stores/*/surface/contract.binpb"))
    assert released
    for contract in released:
        subprocess.run([BUF, "breaking", ROOT / "proto", "--against", contract], check=True)


def test_a_new_field_takes_the_next_number_wherever_it_stands():
    schema = {"properties": {name: {"type": "string"} for name in ("new", "b", "a")}}
    text = Package({}, {"M": {"a": 1, "b": 2}}).message("M", schema)
    assert text.split("\n")[1:4] == ["  string new = 3;", "  string b = 2;", "  string a = 1;"]


def test_every_scalar_of_a_request_can_be_left_unset():
    messages = [method.input for method in methods().values()]
    for message in messages:
        for field in message.fields:
            if isinstance(field.value, DescFieldValueScalar):
                assert field.presence.name == "EXPLICIT", field
            elif isinstance(kind := kind_of(field), DescMessage) and kind not in messages:
                messages.append(kind)
    assert len(messages) > len(methods())


def without_defaults(value):
    if isinstance(value, dict):
        return {k: without_defaults(v) for k, v in value.items() if v not in (0, "", [], None)}
    return list(map(without_defaults, value)) if isinstance(value, list) else value


def test_every_event_of_every_kept_store_goes_whole_into_its_message(tmp_path):
    output, seen = methods()[path_of("WatchLog")].output.type, set()
    for database in Path(__file__).with_name("stores").glob("*/moothall.db.gz"):
        (copy := tmp_path / database.parent.name).write_bytes(
            gzip.decompress(database.read_bytes())
        )
        with closing(sqlite3.connect(copy)) as store:
            rows = store.execute("SELECT id, state, hash FROM events").fetchall()
        for position, state, digest in rows:
            stored = json.loads(state) | {"hash": digest, "texts": {}}
            event = FedEvent(**{name: stored[name] for name in FedEvent.model_fields})
            sent = as_message(watched(Fed(position, event)), output).to_binary()
            received = from_proto_json(output.desc(), plain(output.from_binary(sent)))
            data = received["event"][event_field(event.type)]
            assert without_defaults(data) == without_defaults(event.data)
            seen.add(event.type)
    assert seen == KNOWN_TYPES.keys()


@pytest.mark.parametrize(("given", "read"), [("12", 12), ("-1", -1), ("1.5", "1.5"), ("٣", "٣")])
def test_only_a_whole_number_in_a_string_is_read_as_one(given, read):
    assert from_proto_json(ScalarType.INT64, given) == read
