"""Running an evaluation: what it asks, what it never asks again, and where its debates show."""

import threading

import pytest

from moothall.application.messages.commands import DeleteDebate, ForkDebate
from moothall.application.messages.erasure import RedactMatching
from moothall.application.messages.evaluation import (
    EstimateEvaluation,
    GetEvaluation,
    ListEvaluations,
)
from moothall.application.messages.overview import GetOverview
from moothall.application.messages.queries import ListDebates
from moothall.application.messages.search import FindSimilar, Search
from moothall.domain.errors import AlreadyExists, InvalidInput
from support.desk import Desk, bytes_in, dump
from support.evaluations import (
    all_right,
    assignment,
    evaluate,
    is_blind,
    marks,
    number_in,
    numbered,
    run,
    seats,
)
from support.model_server import PATIENCE, error


def disagreeing(model, number):
    return 0 if model == "c" else number


def test_its_debates_are_ordinary_but_stay_out_of_everyday_lists(desk, server):
    server.script = seats(disagreeing)
    run(desk, numbered(2))
    debate = desk.show("sums.2")
    assert (debate.decision.answer, debate.answer_key.name, debate.answer_key.key) == (
        "2",
        "sums",
        "2",
    )
    for _ in ("as written", "rebuilt"):
        assert (
            desk.query(ListDebates).debates
            == desk.query(ListDebates, status="decided").debates
            == []
        )
        assert desk.query(GetOverview).total == 0
        assert desk.query(Search, query="item").hits == []
        assert desk.query(FindSimilar, topic=debate.topic) == []
        assert desk.report("decisions") == desk.report("agreement") == []
        assert sum(line.calls for line in desk.report("usage")) == len(server.requests)
        desk.rebuild()

    desk.execute(ForkDebate(id="sums.2", at=5, new_id="mine"))
    assert [each.id for each in desk.query(ListDebates).debates] == ["mine"]
    assert desk.query(GetEvaluation, name="sums").debate.of == 2


def test_several_are_asked_at_once(desk, server):
    together = threading.Barrier(6, timeout=PATIENCE)
    server.script = seats(lambda model, number: together.wait() * 0 + number)
    assert evaluate(desk, numbered(2)).debate.right == 2


def test_a_changed_file_is_paid_for_only_where_a_question_changed(desk, server):
    server.script = seats(all_right)
    one, two, three, four = numbered(4)
    assert run(desk, [one, two, three], limit=2).asked == 2
    assert (run(desk, [one, two, three]).asked, run(desk, [one, two, three]).asked) == (1, 0)

    edited = run(desk, [four, {**three, "answer": "33"}, one])
    report = desk.query(GetEvaluation, name="sums")
    assert (edited.asked, edited.taken_out) == (1, 1)
    assert [(line.id, line.key, line.marks["debate"]) for line in report.debates] == [
        ("sums.1", "1", "right"),
        ("sums.3", "33", "wrong"),
        ("sums.4", "4", "right"),
    ]
    assert marks(evaluate(desk, [one, two, three, four]).debate) == (4, 0, 0, 0)
    assert sorted(map(number_in, server.requests)) == sorted([1, 2, 3, 4] * 3)


def test_a_question_that_is_there_twice_is_asked_twice(desk, server):
    server.script = seats(all_right)
    assert [run(desk, numbered(1) * 2).asked for _ in range(2)] == [2, 0]


def test_another_set_up_or_file_is_another_evaluation(desk, server):
    server.script = seats(all_right)
    warmer = {"settings": {"temperature": 1}}
    patient = {"settings": {"timeout": 900}, "prices": {"openai:a": {"input": 1, "output": 1}}}
    first = run(desk, numbered(1), name=None).name
    assert run(desk, numbered(1), name=None, set_up=patient).name == first
    assert run(desk, numbered(1, first=2), name=None).name == f"{first}-2"
    run(desk, numbered(1), name=None, set_up=warmer)
    run(desk, numbered(1), name=None, models=["openai:a"])
    assert [each.debates for each in desk.query(ListEvaluations).evaluations] == [1] * 4
    with pytest.raises(AlreadyExists, match="was run with other models"):
        run(desk, numbered(1), name=first, set_up=warmer)
    with pytest.raises(AlreadyExists, match="was run with other questions"):
        run(desk, numbered(1, first=9), name=first)


@pytest.mark.parametrize(
    ("limit", "stop"), [({"max_tokens": 360}, "tokens"), ({"max_cost": 220}, "cost")]
)
def test_one_budget_covers_every_debate_and_wastes_no_reply(home, server, limit, stop):
    """A call takes 18 tokens and costs 11, and a debate takes 9 calls."""
    server.script = seats(disagreeing)
    priced = {"prices": {f"openai:{name}": {"input": 1e6, "output": 0} for name in "abc"}}
    with Desk(home, concurrency=2) as desk:
        assert run(desk, numbered(6), set_up=priced, **limit).stopped == stop
        assert 20 <= (calls := len(server.requests)) <= 21
        cut_short = desk.query(GetEvaluation, name="sums").debate
        assert (cut_short.failed, cut_short.calls) == (0, calls)
        assert cut_short.unfinished in (1, 2)

        assert run(desk, numbered(6), set_up=priced, **limit).asked == 0
        assert marks(evaluate(desk, numbered(6), set_up=priced).debate) == (6, 0, 0, 0)
        assert len(server.requests) == 54
        desk.replay_all()


def test_a_provider_that_fails_halfway_is_asked_only_for_what_is_missing(desk, server):
    working = seats(disagreeing)
    server.script = lambda request: working(request) if is_blind(request) else error(401)
    assert run(desk, numbered(3)).left == 3
    server.script, server.requests = working, []
    assert marks(evaluate(desk, numbered(3)).debate) == (3, 0, 0, 0)
    assert (len(server.requests), any(map(is_blind, server.requests))) == (18, False)


def test_it_gives_up_when_no_model_replies(desk, server):
    server.script = lambda request: error(401, "Bad key.")
    done = run(desk, numbered(100))
    assert (done.stopped, done.left) == ("no_replies", 100)
    assert done.asked < 20
    assert "Bad key." in done.last_failure
    server.script = seats(all_right)
    assert evaluate(desk, numbered(100), limit=20).debate.right == 20


@pytest.mark.parametrize(
    ("last_row", "fields", "message"),
    [
        ({"options": ["x", "y"]}, {}, "sums.jsonl, line 3: The answer is none of the options"),
        ({"options": ["3", "3"]}, {"limit": 1}, "line 3: Two of the options are the same"),
        ({"question": "What is item #1?"}, {}, "line 3: Line 1 has this question, with another"),
        ({}, {"set_up": {"protocol": "dialectic"}}, "^The dialectic protocol does not count"),
        ({}, {"set_up": {"protocol": "review"}}, "^The review protocol does not count"),
        ({}, {"models": ["openai:a", "human"]}, "waits for no person"),
        ({}, {"max_cost": 1}, "needs a price for openai:a"),
    ],
)
def test_what_is_wrong_is_said_before_any_call(desk, server, last_row, fields, message):
    *rows, last = numbered(3)
    with pytest.raises(InvalidInput, match=message):
        run(desk, [*rows, last | last_row], **fields)
    assert (server.requests, desk.query(ListEvaluations).evaluations) == ([], [])


def test_a_dry_run_counts_only_what_is_left_and_stores_nothing(desk, server, home):
    server.script = seats(all_right)
    run(desk, numbered(5), limit=3)
    before = dump(home)
    estimate = desk.query(EstimateEvaluation, assignment=assignment(numbered(5), repeat=2))
    assert (estimate.fewest_calls, estimate.calls) == (7 * 3, 7 * 12)
    assert (dump(home), len(server.requests)) == (before, 9)


def test_a_second_run_undoes_no_erasure(desk, server, home):
    server.script = seats(all_right)
    rows = [{"question": f"Is item #{n} yak{n}?", "answer": f"zebra{n}"} for n in range(1, 6)]
    run(desk, rows)
    desk.redact(id="sums.1", section="key")
    desk.redact(id="sums.2", section="topic")
    desk.redact(id="sums.3", all=True)
    desk.do(DeleteDebate, id="sums.4", reason="private")
    before = dump(home)
    for kept, skipped in ((rows, [2, 3, 4]), ([rows[0], rows[4]], [])):
        again = run(desk, kept)
        assert (again.asked, again.taken_out, again.skipped_lines) == (0, 0, skipped)
    assert dump(home) == before
    assert not any(word in bytes_in(home) for word in (b"zebra1", b"yak2", b"yak3", b"yak4"))


def test_it_goes_on_after_its_name_is_erased(desk, server, home):
    server.script = seats(all_right)
    one, two, three = numbered(3)
    run(desk, [one, two], name="Zanzibar")
    desk.execute(RedactMatching(text="Zanzibar", erase=True, reason="private"))
    again = run(desk, [one, {**two, "answer": "22"}, three], name="Zanzibar")
    assert (again.asked, again.name) == (1, again.evaluation)
    assert marks(desk.query(GetEvaluation, name=again.name).debate) == (2, 1, 0, 0)
    assert b"Zanzibar" not in bytes_in(home)


def test_questions_that_always_fail_do_not_hold_up_the_rest(home, server):
    server.script = seats(lambda model, n: error(400) if n % 2 and n < 24 else n)
    with Desk(home, concurrency=1) as desk:
        run(desk, numbered(30), limit=24)
        assert evaluate(desk, numbered(30)).debate.right == 18


def test_a_budget_counts_earlier_calls_that_had_no_price(desk, server):
    server.script = seats(all_right)
    run(desk, numbered(3), limit=1)
    priced = {"prices": {f"openai:{name}": {"input": 1e6, "output": 0} for name in "abc"}}
    assert run(desk, numbered(3), set_up=priced, max_cost=33).asked == 0


def test_a_file_of_the_same_name_or_a_longer_output_starts_another(desk, server):
    server.script = seats(all_right)
    first = run(desk, numbered(3), name=None).name
    assert run(desk, numbered(3, first=3), name=None).name == f"{first}-2"
    longer = {"settings": {"max_output_tokens": 30_000}}
    assert run(desk, numbered(3), name=None, set_up=longer).asked == 3
    assert desk.query(GetEvaluation, name=first).questions == 3


def test_an_evaluation_runs_and_goes_on_in_postgres(home, server, database_url):
    server.script = seats(disagreeing)
    with Desk(home, database_url=database_url) as desk:
        run(desk, numbered(3), limit=2)
        assert marks(evaluate(desk, numbered(3)).debate) == (3, 0, 0, 0)
        assert (len(server.requests), desk.query(ListDebates).debates) == (27, [])
        desk.replay_all()
