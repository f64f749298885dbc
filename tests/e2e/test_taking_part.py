import json
from pathlib import Path

from moothall.adapters.current_models import CURRENT_MODELS
from support.desk import QUESTION
from support.model_server import completion


def test_a_run_waits_for_a_person_and_goes_on_when_they_speak(moothall, server):
    ask = ("ask", QUESTION, "--id", "d", "--protocol", "raci", "--seat", "Accountable=human")
    assert "moothall say d accountable TEXT" in moothall(*ask, expect=3).stderr
    moothall("interject", "d", "The budget was halved.")
    assert "held by" in moothall("say", "d", "informed", "Me!", expect=2).stderr
    debate = moothall.json("say", "d", "accountable", "GO, on half the budget.")
    assert (debate["status"], debate["decision"]["synthesis"]) == (
        "decided",
        "GO, on half the budget.",
    )
    assert ["was halved" in request.user for request in server.asked()] == [False] * 3 + [True]


def test_a_person_sits_in_a_council_through_every_phase(moothall):
    moothall("ask", QUESTION, "--id", "d", "--seat", "skeptic=human", expect=3)
    for words in ("Measure first.", "The others are hasty."):
        assert "Waiting for a person" in moothall("say", "d", "skeptic", words).stderr
    assert (
        moothall.json("say", "d", "skeptic", "Oppose.")["decision"]["votes"]["skeptic"] == "oppose"
    )


def test_a_seat_can_be_given_to_a_registered_agent(moothall, server):
    add = ("agents", "add", "local", "--model", "openai:own", "--url", server.origin + "/own")
    moothall(*add, "--token-stdin", stdin="agent-token-123\n")
    moothall("ask", QUESTION, "--protocol", "speed", "--seat", "wall=Local")
    sent = [(r.path, r.body["model"], r.headers["authorization"]) for r in server.asked()]
    assert sent[1] == ("/own/chat/completions", "own", "Bearer agent-token-123")
    assert (
        sent[0]
        == sent[2]
        == ("/v1/chat/completions", CURRENT_MODELS["openai"][0], f"Bearer {server.key}")
    )


def test_edit_corrects_the_brief_and_the_seats_see_it(moothall, server):
    typed = "\nless toil, fewer pages\n-\nnonsense\nEngineering\n"
    asked = moothall("ask", "Move by May?", "--edit", "--protocol", "speed", "--json", stdin=typed)
    debate = json.loads(asked.stdout)
    assert (debate["title"], debate["kind"]) == ("Move by May?", "engineering")
    assert (debate["goals"], debate["constraints"]) == (["less toil", "fewer pages"], [])
    assert "constraints [by May]" in asked.stderr
    assert "- fewer pages" in server.asked()[0].user


def test_replies_stream_to_standard_error(moothall, server):
    moothall("ask", QUESTION, "--protocol", "speed", "--no-stream")
    asked = moothall("ask", QUESTION, "--protocol", "speed", "--stream", "--json")
    assert [request.streamed for request in server.asked()] == [False] * 3 + [True] * 3
    assert "Wall: Words of llaW." in asked.stderr
    assert "Asked before: Should we move" in asked.stderr
    assert json.loads(asked.stdout)["status"] == "decided"


def test_a_printed_protocol_saved_on_windows_runs(moothall, server):
    printed = moothall("protocols", "speed").stdout.replace("Widen the field", "Élargis le champ")
    Path("mine.toml").write_text(printed, "utf-8-sig", newline="\r\n")
    moothall("ask", QUESTION, "--protocol", "mine.toml", "--context", "-", stdin="From a pipe.")
    assert "Élargis le champ" in server.asked()[0].user
    assert "From a pipe." in server.asked()[0].user

    Path("mine.toml").write_text(printed, "cp1252")
    moothall("ask", "Q", "--protocol", "mine.toml")
    assert "Élargis le champ" in server.asked()[3].user
    Path("mine.toml").write_text('name = "x"\nrounds = = 3\n')
    assert "line 2" in moothall("ask", "Q", "--protocol", "mine.toml", expect=2).stderr


def test_prices_from_the_settings_file_bound_the_cost(moothall, server):
    server.script = lambda request: completion("Dear.", usage=(1_000_000, 0))
    Path("moothall.toml").write_text('[prices]\n"openai:m" = { input = 2, output = 8 }\n')
    spent = moothall(
        "ask", QUESTION, "--protocol", "speed", "--max-cost", "3", "--model", "openai:m", expect=3
    )
    assert ("limit on cost" in spent.stderr, len(server.asked())) == (True, 2)


def test_artifacts_and_exports_are_written(moothall):
    moothall("ask", QUESTION, "--id", "d", "--artifacts", "out/runs")
    (artifact,) = Path("out/runs").glob("d-*Z.json")
    assert json.loads(artifact.read_text("utf-8"))["decisionId"] == "d"
    moothall("export", "d", "--format", "ADR", "-o", "adr.md")
    assert Path("adr.md").read_text("utf-8").startswith(f"# {QUESTION}")
    assert "Cannot write" in moothall("export", "d", "-o", "absent/x", expect=2).stderr


def test_a_turn_is_acknowledged_even_if_the_models_cannot_follow_it(moothall, server):
    moothall("agents", "add", "spare", "--model", "offline")
    seated = ("--protocol", "speed", "--seat", "wind=human", "--fallback", "spare")
    moothall("ask", QUESTION, "--id", "d", *seated, expect=3)
    moothall("agents", "remove", "spare")
    said = moothall("say", "d", "Wind", "Hello.", OPENAI_API_KEY="", OPENAI_BASE_URL="")
    assert ("Recorded turn 0" in said.stdout, "could not start" in said.stderr) == (True, True)
    assert moothall.json("resume", "d")["status"] == "decided"


def test_a_bad_value_in_a_file_is_given_its_line(moothall):
    Path("mine.toml").write_text(
        'name = "x"\nseats = [{name = "A"}]\n[[phases]]\nname = "a"\nform = "speech"\n'
        '[[phases]]\nname = "b"\nForm = "song"\n'
    )
    assert "mine.toml, line 8" in moothall("ask", "Q", "--protocol", "mine.toml", expect=2).stderr
    Path("moothall.toml").write_text("attempts = 2\n\nmax-output-tokens = -1\n")
    assert "moothall.toml, line 3" in moothall("list", expect=2).stderr
