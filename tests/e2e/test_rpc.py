"""Connect in binary, gRPC-Web and the streams do what unary JSON does."""

import base64
import gzip
import json
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import pytest
from connectrpc.errors import ConnectError
from hypothesis import given
from hypothesis import strategies as st
from protobuf import message_from_json_value

from moothall.adapters.http.body_limits import check_json
from moothall.adapters.http.rpc.codecs import BinaryCodec
from moothall.adapters.http.rpc.contract import methods
from moothall.adapters.http.rpc.streams import STREAMS
from moothall.application.app import Client
from moothall.domain.errors import InvalidInput
from support.access import in_process, make_keys
from support.api import Api, bearer
from support.desk import QUESTION, dump
from support.model_server import PATIENCE, wait_until
from support.rpc import PROTOCOLS, call, encoded, path_of, plain
from support.webhooks import Hook

each_protocol = pytest.mark.parametrize("protocol", PROTOCOLS)
OPEN, GET = path_of("OpenDebate"), path_of("GetDebate")
JSON = {"Content-Type": "application/json"}


@pytest.fixture
def http(desk):
    with in_process(desk) as client:
        yield client


def test_a_protobuf_reader_parses_every_answer_in_json_and_binary_gives_the_same(desk, http):
    desk.ask(id="d", models=["offline"], tags=["t"], prices={"offline": {"input": 1, "output": 2}})
    desk.ask(id="r", models=["offline"], protocol="review", context=["A line.\nAnother."])
    desk.open(id="by-hand")
    http.post(path_of("Redact"), json={"id": "d", "turn": 0, "reason": "R"}).raise_for_status()
    about = [{"id": name} for name in ("d", "r", "by-hand")]
    reads = {
        **dict.fromkeys(("GetDebate", "GetLog", "Replay", "Verify", "ExportDebate"), tuple(about)),
        "GetDebateAt": [{"id": "d", "at_number": 4}],
        "GetPrompt": [{"id": "d", "index": 3}],
        "DiffDebates": [{"a": "d", "b": "r"}],
        "Search": [{"query": "queue"}],
        "ReadMessage": [{"topic": QUESTION}],
        "EstimateDebate": [{"ask": {"topic": QUESTION, "models": ["offline"]}}],
        "ReportUsageBy": [{"by": "tag"}],
        "RedactMatching": [{"text": "queue"}],
        "ListDeliveries": [{"webhook": Hook(desk).id}],
    }
    names = (path.rpartition("/")[2] for path in methods())
    reads = {name: [{}] for name in names if name.startswith(("List", "Report"))} | reads
    for name, bodies in reads.items():
        for body in bodies:
            path = path_of(name)
            answer = http.post(path, json=body).raise_for_status().json()
            read = plain(message_from_json_value(methods()[path].output.type, answer))
            for protocol in PROTOCOLS:
                assert call(http, protocol, path, body) == ("ok", "", [read]), name


@each_protocol
def test_a_zero_a_file_and_a_blind_phase_survive(desk, http, protocol):
    phases = [{"name": "say", "seats": ["A"], "sees": []}]
    definition = {"name": "own", "seats": [{"name": "A"}], "phases": phases, "by_hand": True}
    file = {"name": "notes.txt", "data": base64.b64encode("Café >>> ???".encode()).decode()}
    opening = {"id": "d", "topic": "T", "protocol_definition": definition, "files": [file]}
    assert call(http, protocol, OPEN, opening | {"opening": "Words"}).code == "ok"
    assert (
        call(http, protocol, path_of("Redact"), {"id": "d", "turn": 0, "reason": "R"}).code == "ok"
    )
    log = http.post(path_of("GetLog"), json={"id": "d"}).json()
    assert log["events"][0]["data"]["protocol"]["phases"][0]["sees"] == []
    assert "Café >>> ???" in log["texts"].values()
    assert "Words" not in log["texts"].values()


@each_protocol
def test_a_refusal_has_the_code_and_words_that_it_has_in_json(desk, http, protocol):
    desk.open()
    for name, body, code in (
        ("GetDebate", {"id": "other"}, "not_found"),
        ("GetDebate", {}, "invalid_argument"),
        ("OpenDebate", {"id": "d", "topic": "T"}, "already_exists"),
        ("OpenDebate", {"topic": "T", "max_turns": 0}, "invalid_argument"),
        ("Interject", {"id": "d", "content": "C", "expected_version": 0}, "aborted"),
        ("RecordHindsight", {"id": "d", "verdict": "right"}, "failed_precondition"),
    ):
        said = http.post(path_of(name), json=body).json()
        assert call(http, protocol, path_of(name), body) == (code, said["message"], [])


def test_a_command_repeated_in_another_protocol_is_the_same_command(desk, http):
    opening, key = {"topic": "T", "max_turns": 9}, {"Idempotency-Key": "once"}
    stream = http.post(OPEN, json=opening, headers=key).json()["stream"]
    for protocol in PROTOCOLS:
        assert call(http, protocol, OPEN, opening, key).messages[0]["stream"] == stream
        assert call(http, protocol, OPEN, {"topic": "Other"}, key).code != "ok"


def test_json_takes_camel_case_integers_in_strings_and_gzip(desk, http):
    opening = {"id": "d", "topic": "T", "maxTurns": "7", "settings": {"maxOutputTokens": "300"}}
    opening |= {
        "protocol": "speed",
        "seats": {"Wind": "human"},
        "prices": {"myModel": {"input": 1, "output": 1, "cacheRead": 1}},
    }
    packed = gzip.compress(json.dumps(opening).encode())
    sent = http.post(OPEN, content=packed, headers=JSON | {"Content-Encoding": "gzip"})
    assert sent.status_code == 200, sent.text
    debate = http.post(GET, json={"id": "d"}).json()
    assert (debate["limits"]["turns"], debate["settings"]["max_output_tokens"]) == (7, 300)
    for body, cause in (
        ({"topic": "T", "maxTurns": 1, "max_turns": 2}, "`max_turns` is given twice"),
        ({"topic": "T", "maxTurn": 1}, "`maxTurn` is not a known field"),
    ):
        assert cause in http.post(OPEN, json=body).json()["message"]
    for encoding, cause in (("gzip", "not valid gzip"), ("br", "is gzip")):
        assert (
            cause
            in http.post(OPEN, content=b"{}", headers=JSON | {"Content-Encoding": encoding}).text
        )


@each_protocol
def test_every_method_refuses_a_message_that_is_too_big_or_too_compressed(desk, http, protocol):
    desk.open()
    before, packed = dump(desk.home), gzip.compress(b" " * 32_000_001)
    for path in methods():
        limit = (
            32_000_000 if path.endswith(("/Ask", "/OpenDebate", "/EstimateDebate")) else 2_000_000
        )
        over = ("invalid_argument", f"The request body is over the limit of {limit:,} bytes.", [])
        assert call(http, protocol, path, b" " * (limit + 1)) == over
        assert call(http, protocol, path, packed, gzipped=True) == over
        if path not in STREAMS:
            headers = JSON | {"Content-Encoding": "gzip"}
            assert http.post(path, content=packed, headers=headers).json()["message"] == over[1]
    assert (
        "gzip parts" in call(http, protocol, OPEN, gzip.compress(b"") * 500, gzipped=True).message
    )
    assert dump(desk.home) == before


@each_protocol
def test_too_many_values_are_refused_at_any_depth(http, protocol):
    for name, body in (
        ("OpenDebate", {"context": [{}] * 20_001}),
        ("EstimateDebate", {"ask": {"prompting": {"arguments": {"a": [[]] * 20_001}}}}),
        ("ExportBundle", {"withhold": [0] * 20_001}),
    ):
        assert "limit of 20,000" in call(http, protocol, path_of(name), body).message


def test_a_binary_field_that_the_server_does_not_know_is_refused(http):
    newer = encoded(OPEN, {"topic": "T"}) + b"\xa0\x38\x01"
    assert (
        call(http, "connect", OPEN, newer).message
        == "Field 900 of OpenDebateRequest is not a known field."
    )


@given(st.integers(0, 200), st.binary(max_size=12), st.booleans())
def test_a_spoiled_binary_message_is_read_or_refused_as_invalid(place, noise, cut):
    phases = [{"name": "p", "sees": ["p"]}]
    sound = encoded(
        OPEN,
        {
            "topic": "Café",
            "protocol_definition": {"phases": phases},
            "seats": {"a": "b"},
            "max_cost": 1.5,
        },
    )
    place %= len(sound)
    try:
        read = BinaryCodec().decode(
            sound[:place] + noise + sound[place:] * (not cut), methods()[OPEN].input.type
        )
    except ConnectError as error:
        read = error.code.value
    assert isinstance(read, dict) or read == "invalid_argument"


@each_protocol
def test_a_fault_tells_the_caller_nothing_of_itself(http, protocol, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(Client, "query", lambda *_: {}["a secret"])
        for path in (GET, path_of("WatchDebate")):
            answer = call(http, protocol, path, {"id": "d"})
            assert answer == ("internal", "The server failed to handle this request.", [])


def test_what_is_not_served_says_so(api):
    http = api.http
    grpc, binary = ({"Content-Type": f"application/{kind}"} for kind in ("grpc", "proto"))
    assert "`--http2`" in http.post(GET, headers=grpc).json()["message"]
    missing = http.post("/moothall.v1.DebateService/Nothing", headers=binary)
    assert (missing.status_code, missing.json()["code"]) == (404, "unimplemented")


@each_protocol
def test_a_stream_goes_on_from_its_cursor_and_holds_no_erased_words(desk, http, protocol):
    desk.open(id="first")
    desk.ask(id="d", models=["offline"])
    http.post(path_of("Redact"), json={"id": "d", "turn": 0, "reason": "R"}).raise_for_status()
    log = http.post(path_of("GetLog"), json={"id": "d"}).json()
    code, _, events = call(http, protocol, path_of("WatchDebate"), {"id": "d"})
    assert (code, [e["hash"] for e in events]) == ("ok", [e["hash"] for e in log["events"]])
    texts = {name: words for event in events for name, words in event.get("texts", {}).items()}
    assert texts == {name: words for name, words in log["texts"].items() if words is not None}
    assert len(texts) < len(log["texts"])
    rest = call(http, protocol, path_of("WatchDebate"), {"id": "d", "after": events[4]["cursor"]})
    assert rest.messages == events[5:]
    code, _, later = call(http, protocol, path_of("WatchLog"), {"after": 2}, seconds=2)
    assert (code, [e["hash"] for e in later]) == ("deadline_exceeded", [e["hash"] for e in events])


def test_a_stream_ends_when_its_key_is_revoked_or_the_server_stops(desk, moothall):
    keys = make_keys(desk)
    api = Api(moothall, key=keys["admin"])
    with ThreadPoolExecutor() as pool:
        revoked, stopped = (
            pool.submit(call, api.http, "grpc-web", path_of("WatchLog"), {}, bearer(keys[scope]))
            for scope in ("read", "write")
        )
        wait_until(lambda: "moothall_open_streams 2.0" in api.http.get("/metrics").text)
        api("KeyService/RevokeApiKey", name="read")
        assert revoked.result(PATIENCE).code == "unauthenticated"
        logged = api.stop()
        assert stopped.result(PATIENCE).code == "unavailable"
    lines = [json.loads(line) for line in logged.splitlines() if "WatchLog" in line]
    assert [line["code"] for line in lines] == ["unauthenticated", "unavailable"]


def test_a_run_goes_on_past_its_callers_deadline(desk, api, server):
    released = threading.Event()
    server.script = lambda request: released.wait(PATIENCE) and None
    asking = {"id": "d", "topic": QUESTION, "models": ["openai:m"], "protocol": "speed"}
    assert call(api.http, "connect", path_of("Ask"), asking, seconds=1).code == "deadline_exceeded"
    released.set()
    assert (
        call(api.http, "connect", path_of("WatchDebate"), {"id": "d"}).messages[-1]["type"]
        == "debate.concluded"
    )
    api.stop()


def test_models_with_no_protocol_open_a_council_and_a_named_protocol_stands(http):
    def protocol_of(**fields):
        opened = http.post(OPEN, json={"topic": "T", **fields}).json()
        return opened.get("code") or http.post(GET, json={"id": opened["id"]}).json()["protocol"]

    assert protocol_of(models=["offline"]) == "council"
    assert protocol_of() == protocol_of(models=[]) == "fixed"
    assert protocol_of(models=["offline"], protocol="fixed") == "invalid_argument"


def test_a_repeat_may_give_a_maps_keys_in_any_order(http):
    key, streams = {"Idempotency-Key": "once"}, set()
    for seats in permutations(("Wind", "Wall", "Door")):
        opening = {"topic": "T", "protocol": "speed", "seats": dict.fromkeys(seats, "human")}
        streams.add(http.post(OPEN, json=opening, headers=key).json()["stream"])
        streams.add(call(http, "connect", OPEN, opening, key).messages[0]["stream"])
    assert len(streams) == 1


def test_json_takes_null_for_unset_and_either_base64(desk, http):
    data = base64.urlsafe_b64encode(b"Is it >>> or ???!").decode().rstrip("=")
    opening = {"id": "d", "topic": "T", "tags": None, "protocol": None}
    http.post(OPEN, json=opening | {"files": [{"name": "a.txt", "data": data}]}).raise_for_status()
    assert "Is it >>> or ???!" in desk.log().texts.values()


def test_a_header_that_is_not_utf_8_does_no_harm(api):
    assert call(api.http, "connect", GET, {"id": "d"}, {"X-Name": b"caf\xe9"}).code == "not_found"


def test_millions_of_strings_are_refused_in_little_memory():
    body = b"[" + b'"",' * 3_000_000 + b'""]'
    tracemalloc.start()
    with pytest.raises(InvalidInput, match="20,000 JSON values"):
        check_json(body)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * len(body)
