"""`eval`, `evals` and `hindsight` as they are typed, and an evaluation on the other faces."""

import csv
import io
import json
import re
import signal
import threading

import pytest
from playwright.sync_api import expect

from support.command_line import ROOT, finish
from support.evaluations import MODELS, all_right, number_in, numbered, run, saved, seats
from support.model_server import HANG, PATIENCE, error, wait_until

RECORDED = ROOT.parent / "shared/questions/gsm8k-recorded.jsonl"
THREE = [flag for model in MODELS for flag in ("--model", model)]


@pytest.mark.skipif(not RECORDED.exists(), reason="../shared/questions is absent")
def test_four_real_models_recorded_replies_score_as_their_authors_found(moothall, server, tmp_path):
    """Recorded replies cannot debate, so nothing is asked of that set-up."""
    right = {
        "6b_finetuning": 286,
        "6b_verification": 515,
        "175b_finetuning": 458,
        "175b_verification": 742,
    }
    rows = [json.loads(line) for line in RECORDED.read_text("utf-8").splitlines()]
    by_question = {row["question"].strip(): row for row in rows}

    def replay(request):
        if request.form != "answer":
            return error(400, "A recording cannot debate.")
        asked = re.search(r"## Question\n`+\n(.+?)\n`{3}", request.user, re.DOTALL)[1]
        return by_question[asked][request.body["model"]]["solution"]

    server.script = replay
    keyed = [{**row, "answer": row["ground_truth"].rpartition("A: ")[2]} for row in rows]
    models = [flag for name in right for flag in ("--model", f"openai:{name}")]
    file = saved(tmp_path / "gsm8k.jsonl", keyed)
    report = moothall.json("eval", file, *models, expect=3, patience=15 * PATIENCE)

    scored = {name: (each["right"], each["of"]) for name, each in report["models"].items()}
    assert scored == {f"openai:{name}": (count, 1319) for name, count in right.items()}
    assert (report["vote"]["right"], report["vote"]["undecided"]) == (565, 528)
    levels = [(each["agreeing"], each["of"], each["right"]) for each in report["vote_agreement"]]
    assert levels == [(4, 163, 156), (3, 245, 205), (2, 383, 204), (None, 528, 0)]
    for row, line in zip(rows, report["debates"], strict=True):
        assert all(row[m]["is_correct"] == (line["marks"][f"openai:{m}"] == "right") for m in right)


def test_the_report_prints_again_in_every_format(moothall, server, tmp_path):
    server.script = seats(lambda model, number: 0 if model == "c" else number)
    (file := tmp_path / "Sums 2026.csv").write_text(
        "Question;Answer\r\n=item #1 \x1b[2J?;1\r\nitem #2?;2\r\n"
    )
    assert "From 6 to 24 calls." in moothall("eval", file, *THREE, "--dry-run").stdout
    first = moothall("eval", file, *THREE).stdout
    assert re.search(r"openai:c +0 +2 +0 +0 +0.0% +0.0-65.8%", first)
    assert re.search(r"debate +vote +too few questions to tell", first)

    (name,) = (each["name"] for each in moothall.json("evals", "list")["evaluations"])
    assert name.startswith("Sums-2026-")
    again = moothall("eval", file, *THREE)
    assert first == again.stdout == moothall("evals", "show", name).stdout
    assert "no model was called" in again.stderr
    report = moothall.json("evals", "show", name)
    assert report["models"]["openai:a"].keys() == report["vote"].keys() == report["debate"].keys()
    table = csv.DictReader(io.StringIO(moothall("evals", "show", name, "--format", "csv").stdout))
    assert [(row["set_up"], row["right"]) for row in table][2:4] == [
        ("openai:c", "0"),
        ("vote", "2"),
    ]
    line = next(csv.DictReader(io.StringIO(moothall("evals", "show", name, "--questions").stdout)))
    assert (line["topic"], line["openai:c"]) == ("'=item #1 \\x1b[2J?", "wrong")
    assert (
        f"Question 1 of the evaluation {name}. Its answer key: 1"
        in moothall("show", line["id"]).stdout
    )
    moothall("replay", line["id"])

    moothall("eval", file, "--model", "openai:c", "--name", "weak")
    assert re.search(
        r"debate +too few.* 0.0% +100.0%", moothall("evals", "compare", "weak", name).stdout
    )
    assert "no evaluation named 'x'" in moothall("evals", "show", "x", expect=2).stderr


def test_ctrl_c_keeps_the_replies_in_flight(moothall, server, tmp_path):
    released = threading.Event()
    server.script = seats(lambda model, number: released.wait(PATIENCE) and number)
    command = ("eval", saved(tmp_path / "q.jsonl", numbered(10)), *THREE, "--concurrency", "4")
    process = moothall.start(*command)
    wait_until(lambda: len(server.requests) == 4)
    assert "already being run" in moothall(*command, expect=2).stderr
    process.send_signal(signal.SIGINT)
    assert "Waiting for the calls in flight" in process.stderr.readline()
    released.set()
    assert "It was interrupted" in finish(process, expect=3).stderr
    assert len(server.requests) == 4
    assert moothall.json(*command)["debate"]["right"] == 10
    assert len(server.requests) == 30


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGKILL, -9), (signal.SIGTERM, 3)])
def test_after_a_kill_only_the_calls_in_flight_are_made_again(
    moothall, server, tmp_path, stop, code
):
    server.script = seats(lambda model, number: HANG if (model, number) == ("c", 3) else number)
    command = ("eval", saved(tmp_path / "q.jsonl", numbered(5)), *THREE, "--name", "q")
    process = moothall.start(*command)
    wait_until(lambda: len(server.requests) == 15)
    wait_until(lambda: moothall.json("evals", "show", "q")["vote"]["calls"] == 14)
    process.send_signal(stop)
    finish(process, expect=code)
    server.script, server.requests = seats(all_right), []
    assert moothall.json(*command)["debate"]["right"] == 5
    assert [(r.body["model"], number_in(r)) for r in server.requests] == [("c", 3)]


def test_hindsight_shows_on_the_debate_and_in_the_track_record(moothall, server):
    moothall("ask", "Should we ship?", "--model", "openai:m", "--id", "ship", "--tag", "launch")
    assert "`verdict` is not valid" in moothall("hindsight", "ship", "maybe", expect=2).stderr
    moothall("hindsight", "ship", "Wrong", "--note", "It fell over.")
    assert re.search(
        r"In hindsight this was wrong.*: It fell over\.", moothall("show", "ship").stdout
    )
    assert re.search(r"model +openai:m +0 of 5", moothall("report", "track-record").stdout)
    assert "result in 0 of 1 debate" in moothall("report", "agreement").stdout
    assert moothall.json("report", "agreement")["blind_vote"]["kept"] == 1
    assert re.search(r"launch +16 ", moothall("report", "usage", "--by", "tag").stdout)
    assert (
        "only the report on usage"
        in moothall("report", "decisions", "--by", "tag", expect=2).stderr
    )


def test_the_dashboard_plots_an_evaluation_and_links_to_its_debates(desk, api, server, open_tab):
    server.script = seats(lambda model, number: 0 if model == "c" else number)
    rows = [*numbered(3), {"question": "<img src=x onerror=alert(1)> item #4", "answer": "<b>"}]
    run(desk, rows)
    run(desk, rows, name="alone", models=["openai:c"])
    page = open_tab(api.origin).page
    page.goto("/")
    page.get_by_role("link", name="Evaluations").click()
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_role("row", name=re.compile("^debate too few.* 0.0% 75.0%"))).to_be_visible()
    page.get_by_role("link", name="sums").click()

    one, _, weak, vote, debate = (
        dot.bounding_box() for dot in page.locator(".scatter circle").all()
    )
    assert one["x"] == weak["x"] < vote["x"] < debate["x"]
    assert one["y"] == debate["y"] < weak["y"]
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the marks").click()
    assert download.value.path().read_text().count("\n") == 5
    page.get_by_role("link", name="<img src=x").click()
    expect(
        page.get_by_text("Question 4 of the evaluation sums. Its answer key: <b>")
    ).to_be_visible()
    page.get_by_role("link", name="See the evaluation").click()
    expect(page.get_by_role("heading", name="sums")).to_be_visible()
