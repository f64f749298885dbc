"""Opt-in, by `make test-model`. A small model's votes mean little, so only shape is asserted."""

import os
import subprocess
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path
from socket import create_server

import pytest

from support.command_line import ROOT
from support.desk import MEMBERS, QUESTION
from support.model_server import wait_until
from support.scripts import DIFF

pytestmark = pytest.mark.model

GIVEN_URL = os.environ.get("OPENAI_BASE_URL")
MODEL = os.environ.get("OPENAI_MODEL", "smollm2")
LOCAL_MODEL = ROOT.parent / "shared" / "local-model"
ITS_OWN_FAULTS = {"cut_off", "unreadable", "empty", "low_quality"}  # of the model, not of the route
PAUSED = 3
SLOW = ("--concurrency", "1", "--timeout", "600", "--max-output-tokens", "300")


@contextmanager
def local_model(server, ready_at, ready_with):
    """Yields the server's origin."""
    if not LOCAL_MODEL.exists():
        pytest.skip("set OPENAI_BASE_URL to a compatible server; ../shared/local-model is absent")
    env = os.environ | {"LOCAL_MODEL_SERVER": server}
    subprocess.run([LOCAL_MODEL, "--prepare"], check=True, env=env)
    with create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    origin = f"http://127.0.0.1:{port}"

    def ready():
        with suppress(OSError), urllib.request.urlopen(origin + ready_at) as reply:
            return ready_with in reply.read()

    with subprocess.Popen([LOCAL_MODEL, str(port)], stderr=subprocess.DEVNULL, env=env) as model:
        try:
            wait_until(ready, 120)
            yield origin
        finally:
            model.terminate()


@pytest.fixture(scope="module")
def model_url():
    if GIVEN_URL:
        yield GIVEN_URL
        return
    with local_model("llama.cpp", "/health", b"ok") as origin:
        yield f"{origin}/v1"


@pytest.fixture(scope="module")
def ollama():
    with local_model("ollama", "/api/tags", b"smollm2") as origin:
        yield {
            "OLLAMA_HOST": origin,
            "OPENAI_BASE_URL": f"{origin}/v1",
            "ANTHROPIC_BASE_URL": origin,
        }


def to_its_end(moothall, *command, **env):
    """A small model writes replies that cannot be read, so a paused run is resumed."""
    for _ in range(4):
        ran = moothall(*command, expect=(0, PAUSED), patience=1800, **env)
        print(ran.stderr, ran.stdout)
        if ran.returncode != PAUSED:
            break
        command = ("resume", "d")
    assert ran.returncode == 0


def test_a_real_model_reaches_a_decision_that_verifies(moothall, model_url):
    ask = ("ask", QUESTION, "--id", "d", "--model", f"openai:{MODEL}", *SLOW)
    to_its_end(moothall, *ask, OPENAI_BASE_URL=model_url)
    debate = moothall.json("show", "d")
    decision = debate["decision"]
    assert decision["outcome"] in ("go", "iterate", "stop")
    assert sum(decision["tally"].values()) + len(decision["absent"]) == len(MEMBERS)
    assert all(turn["usage"]["output_tokens"] for turn in debate["transcript"])
    assert not debate["offline"]
    moothall("verify")


def test_a_real_model_answers(moothall, model_url):
    ask = ("ask", "What is 17 * 23?", "--id", "d", "--protocol", "answer")
    to_its_end(moothall, *ask, "--model", f"openai:{MODEL}", *SLOW, OPENAI_BASE_URL=model_url)
    assert moothall.json("show", "d")["decision"]["answers"]
    moothall("replay", "d")


def test_a_real_model_reviews(moothall, model_url):
    Path("change.diff").write_text(DIFF)
    ask = ("ask", "Review this", "--id", "d", "--protocol", "review", "--context", "change.diff")
    seats = ("--model", f"openai:{MODEL}", *SLOW, "--max-output-tokens", "800")
    to_its_end(moothall, *ask, *seats, OPENAI_BASE_URL=model_url)
    decision = moothall.json("show", "d")["decision"]
    assert decision["outcome"] in ("go", "iterate", "stop")
    assert all(finding["file"] == "shop/orders.py" for finding in decision["findings"])
    moothall("replay", "d")


def test_one_debate_mixes_the_openai_and_anthropic_routes(moothall, model_url):
    models = (f"openai:{MODEL}", f"anthropic:{MODEL}")
    ask = ("ask", QUESTION, "--id", "d", "--protocol", "speed", "--stream")
    seats = ("--model", models[0], "--model", models[1], "--max-output-tokens", "120")
    urls = {"OPENAI_BASE_URL": model_url, "ANTHROPIC_BASE_URL": model_url}
    asked = moothall(*ask, *seats, patience=1000, **urls)
    print(asked.stderr, asked.stdout)
    debate = moothall.json("show", "d")
    assert (debate["status"], debate["failures"]) == ("decided", [])
    assert {turn["model"] for turn in debate["transcript"]} == set(models)
    assert all(turn["usage"]["output_tokens"] for turn in debate["transcript"])
    moothall("verify")


@pytest.mark.parametrize("route", ["ollama", "openai", "anthropic"])
def test_each_route_of_a_real_ollama_streams_speeches_and_ballots(moothall, ollama, route):
    ask = ("ask", QUESTION, "--id", "d", "--protocol", "committee", "--stream")
    seats = ("--member", "Ann", "--member", "Bo", "--model", f"{route}:smollm2")
    to_its_end(moothall, *ask, *seats, *SLOW, **ollama)
    debate = moothall.json("show", "d")
    assert {turn["model"] for turn in debate["transcript"]} == {f"{route}:smollm2"}
    assert all(turn["usage"]["output_tokens"] for turn in debate["transcript"])
    assert debate["decision"]["votes"]
    assert {failure["kind"] for failure in debate["failures"]} <= ITS_OWN_FAULTS
    moothall("replay", "d")
