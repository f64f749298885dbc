"""The `review` protocol: checked quotations, and a gate that fails closed."""

import pytest

from moothall.adapters.formats.markdown import to_markdown
from moothall.adapters.formats.sarif import to_sarif
from moothall.application.messages.commands import ForkDebate
from moothall.domain import events
from moothall.domain.choices import Outcome
from moothall.domain.errors import InvalidInput, Refused
from moothall.domain.replay.report import replay
from support.desk import bytes_in
from support.forging import changed, first, record_of, resealed
from support.model_server import error
from support.scripts import DIFF, finding, reviewing

SEATS = ("correctness", "security", "reliability", "evidence", "clarity")
ONE_BLOCKER = {"security": [finding()]}


def review(desk, context=(DIFF,), **fields):
    return desk.ask("Review this.", protocol="review", context=context, **fields)


def test_a_confirmed_blocker_stops_it_at_the_new_files_line(desk, server):
    server.script = reviewing(ONE_BLOCKER, {"clarity": "reject", "evidence": "reject"})
    decision = review(desk).decision
    (found,) = decision.findings
    assert decision.outcome == "stop"
    assert (found.file, found.line, found.severity) == ("shop/orders.py", 41, "blocker")
    assert (len(found.confirmed_by), len(found.rejected_by)) == (3, 2)
    assert not any("Checked." in request.user for request in server.requests)


def test_nothing_found_is_go_in_five_calls(desk, server):
    assert (review(desk).decision.outcome, len(server.requests)) == ("go", 5)


def test_a_blocker_that_most_reject_is_cleared(desk, server):
    server.script = reviewing(ONE_BLOCKER, dict.fromkeys(SEATS[:3], "reject"))
    decision = review(desk).decision
    assert (decision.outcome, decision.findings, len(decision.rejected_findings)) == ("go", [], 1)


@pytest.mark.parametrize("quote", ["os.system(name)", "", "=", "check(name) return rows"])
def test_an_invented_quotation_never_stands(desk, server, quote):
    server.script = reviewing({seat: [finding(quote=quote)] for seat in SEATS})
    decision = review(desk).decision
    assert (decision.findings, len(decision.set_aside_findings)) == ([], 5)
    assert not server.asked("verdicts")
    assert "their quotation is not there: 5" in decision.summary


def test_duplicates_merge_and_the_worst_speaks_for_them(desk, server):
    milder = finding(severity="minor", line=900, quote="WHERE name = '{name}'", problem="Odd SQL.")
    other = finding(quote="log(rows)", severity="major", problem="Orders reach the log.")
    server.script = reviewing(ONE_BLOCKER | {"clarity": [milder, other]})
    found = review(desk).decision.findings
    assert found[0].other_wordings == ["Odd SQL."]
    assert [(f.severity, f.line, sorted(f.raised_by)) for f in found] == [
        ("blocker", 41, ["clarity", "security"]),
        ("major", 43, ["clarity"]),
    ]


def test_a_document_is_placed_by_its_own_lines(desk, server):
    server.script = reviewing({"clarity": [finding(file="", quote="pay within ninety days")]})
    lease = {"name": "legal/lease.md", "text": "# Lease\n\nWe pay within\n  ninety days.\n"}
    (found,) = review(desk, ["Other words.", lease]).decision.findings
    assert (found.file, found.line) == ("legal/lease.md", 3)


@pytest.mark.parametrize("failing_in", [("verdicts",), ("findings", "verdicts")])
def test_two_absent_seats_leave_a_blocker_undecided(desk, server, failing_in):
    played = reviewing(ONE_BLOCKER, {"correctness": "reject", "reliability": "reject"})
    server.script = lambda r: (
        error(401) if r.seat in SEATS[3:] and r.form in failing_in else played(r)
    )
    decision = review(desk).decision
    assert (decision.outcome, len(decision.disputed_findings)) == ("iterate", 1)


@pytest.mark.parametrize("found", [ONE_BLOCKER, {}])
def test_a_context_that_was_cut_never_gives_go(desk, server, found):
    server.script = reviewing(found, dict.fromkeys(SEATS, "reject"))
    long = {"name": "long.txt", "text": "Many words here.\n" * 5000}
    debate = review(desk, [DIFF, long], settings={"context_window": 8000, "max_output_tokens": 500})
    assert debate.decision.outcome == "iterate"
    assert [document.cut for document in debate.context] == [False, True]
    assert "saw only part of long.txt" in to_markdown(debate)


@pytest.mark.parametrize("reply", ["Looks good to me.", {"findings": [{"problem": "Bad."}]}])
def test_lists_that_cannot_be_read_never_give_go(desk, server, reply):
    server.script = lambda request: reply if request.seat in SEATS[:3] else None
    debate = review(desk)
    assert (debate.status, debate.decision) == ("paused", None)


def test_it_needs_something_to_review(desk):
    with pytest.raises(InvalidInput, match="needs context"):
        review(desk, [])


def test_replay_fails_if_a_stored_result_lets_an_invented_finding_stand(desk, server):
    server.script = reviewing({"security": [finding(quote="os.system(name)")]})
    review(desk)
    history, bodies = record_of(desk)
    turn, end = first(history, events.TurnRecorded, seat="security"), history[-1]
    placed = turn.event.findings[0].model_copy(
        update={"number": 1, "within": (0, 1), "last_line": 3}
    )
    for event, change in [
        (turn, changed(findings=(placed,))),
        (end, changed(confirmed=(1,))),
        (end, changed(outcome=Outcome.STOP)),
    ]:
        assert replay(resealed(history, event.seq, change), bodies).problem.seq == event.seq


def test_every_word_of_a_finding_can_be_erased(desk, server, home):
    nearly = finding(quote="SELECT * FROM orders WHERE name = name")
    server.script = reviewing(ONE_BLOCKER | {"clarity": [nearly]})
    review(desk)
    desk.redact(section="context")
    assert b"SELECT * FROM orders" not in bytes_in(home)
    assert b"unescaped" not in bytes_in(home)
    assert desk.show().decision.outcome == "stop"
    assert desk.replay().unread


def test_it_can_be_forked_at_every_event(desk, server):
    server.script = reviewing(ONE_BLOCKER)
    for at in range(1, review(desk).version):
        assert [f.line for f in desk.run(ForkDebate(id="d", at=at)).decision.findings] == [41]


def test_sarif_holds_what_stands(desk, server):
    made_up, linked = finding(quote="made up"), finding(problem="See [this](x).")
    server.script = reviewing({"security": [linked, made_up]})
    (result,) = to_sarif(review(desk))["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (result["level"], result["message"]["text"]) == ("error", r"See \[this\](x).")
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == (
        "shop/orders.py",
        41,
    )
    with pytest.raises(Refused, match="Only a review"):
        to_sarif(desk.ask(id="other", models=["offline"]))
