"""What an evaluation's report says, from seats whose every answer the test chose."""

import random
from collections import Counter

import pytest

from moothall.application.messages.commands import DeleteDebate
from moothall.application.messages.evaluation import CompareEvaluations, GetEvaluation
from moothall.domain.errors import Refused
from support.desk import bytes_in
from support.evaluations import all_right, evaluate, marks, numbered, run, seats
from support.model_server import completion, error, sensible

PRICES = {f"openai:{name}": {"input": 1e5 * n, "output": 0} for n, name in enumerate("abc", 1)}


def from_table(table):
    return lambda model, number: table[number]["abc".index(model)]


def levels(agreement):
    return [(level.agreeing, level.of, level.right) for level in agreement]


def findings(report):
    return {(each.first, each.second): each.finding for each in report.comparisons}


def test_each_model_the_vote_and_the_debate_are_marked_apart(desk, server):
    blind = {1: (1, 1, 1), 2: (2, 9, 9), 3: (3, 3, 9), 4: (4, 8, 9), 5: ("", error(400), 9)}
    revised = {2: (2, 2, 2), 3: (9, 9, 9), 4: (4, 4, 9), 5: (9, 9, 9)}
    server.script = seats(from_table(blind), from_table(revised))
    report = evaluate(desk, numbered(5), set_up={"prices": PRICES})

    assert {name: marks(figures) for name, figures in report.set_ups.items()} == {
        "openai:a": (4, 0, 1, 0),
        "openai:b": (2, 2, 0, 1),
        "openai:c": (1, 4, 0, 0),
        "vote": (2, 2, 1, 0),
        "debate": (3, 2, 0, 0),
    }
    assert {figures.of for figures in report.set_ups.values()} == {5}
    assert dict(report.changes) == {
        "of": 5,
        "wrong_to_right": 1,
        "right_to_wrong": 1,
        "undecided_to_right": 1,
        "undecided_to_wrong": 0,
        "right_to_undecided": 0,
    }
    assert (report.seat_changes.wrong_to_right, report.seat_changes.right_to_wrong) == (3, 2)
    assert levels(report.vote_agreement) == [(3, 1, 1), (2, 2, 1), (1, 1, 0), (None, 1, 0)]
    assert levels(report.debate_agreement) == [(3, 4, 2), (2, 1, 1)]
    assert set(findings(report).values()) == {"too_few"}
    assert (report.debates[2].id, report.debates[2].key, report.debates[2].answer) == (
        "sums.3",
        "3",
        "9",
    )

    assert (report.vote.calls, report.debate.calls) == (15, len(server.requests))
    one, failing = report.models["openai:a"], report.models["openai:b"]
    assert (one.calls, one.input_tokens, one.output_tokens, one.cost) == (5, 55, 35, 5.5)
    assert (failing.calls, failing.input_tokens, failing.cost) == (5, 44, 8.8)
    assert report.debate.cost == pytest.approx(sum(line.cost for line in desk.report("usage")))
    assert one.seconds <= report.vote.seconds <= report.debate.seconds

    desk.rebuild()
    assert desk.query(GetEvaluation, name=report.id) == report


def test_a_model_in_every_seat_is_scored_on_one_call(desk, server):
    server.script = lambda request: f"A: {1 if request.seat == 'member-1' else 2}"
    report = evaluate(desk, numbered(1), models=["openai:m"])
    alone = report.models["openai:m"]
    assert (list(report.models), alone.right, alone.of, alone.calls) == (["openai:m"], 1, 1, 1)
    assert marks(report.vote) == (0, 1, 0, 0)


def test_a_debate_that_paused_still_scores_its_blind_answers(desk, server):
    blind = seats(lambda model, number: 9 if model == "c" else number)
    server.script = lambda r: error(400, "No.") if r.form == "critique" else blind(r)
    done = run(desk, numbered(12))
    report = desk.query(GetEvaluation, name="sums")
    assert (done.left, done.stopped) == (11, None)
    assert "critique" in done.last_failure
    assert [figures.right for figures in report.models.values()] == [12, 12, 1]
    assert (marks(report.vote), report.changes.of) == ((12, 0, 0, 0), 1)
    assert marks(report.debate) == (1, 0, 0, 11)


def test_a_council_is_scored_on_options_and_on_yes_or_no(desk, server):
    def script(request):
        choices = ("Redis", "Kafka") if "Kafka" in request.user else ("support", "oppose")
        return sensible(request, choices[request.seat != "strategist"])

    server.script = script
    rows = [
        {"question": "Which queue is durable?", "options": ["Redis", "Kafka"], "answer": "b"},
        {"question": "Is 9 a prime number?", "answer": "FALSE"},
        {"question": "Is 7 a prime number?", "answer": "yes"},
    ]
    report = evaluate(desk, rows, models=["openai:m"], set_up={"protocol": "council"})
    assert [(line.key, line.answer, *line.marks.values()) for line in report.debates] == [
        ("Kafka", "Kafka", "wrong", "right", "right"),
        ("FALSE", "no", "wrong", "right", "right"),
        ("yes", "no", "right", "wrong", "wrong"),
    ]
    assert levels(report.debate_agreement) == [(4, 3, 2)]


def test_an_option_given_by_letter_and_by_name_is_one_answer(desk, server):
    server.script = seats(lambda model, _: {"a": "B", "b": "Kafka", "c": "Redis"}[model])
    row = {"question": "Which for item #1?", "options": ["Redis", "Kafka"], "answer": "kafka"}
    assert levels(evaluate(desk, [row]).vote_agreement) == [(2, 1, 1)]


def test_seats_that_yield_to_the_majority_are_shown_to_do_harm(desk, server):
    dice, chances = random.Random(1), (0.9, 0.4, 0.4)
    blind = {n: [n if dice.random() < p else 0 for p in chances] for n in range(1, 61)}
    majority = {n: [Counter(given).most_common(1)[0][0]] * 3 for n, given in blind.items()}
    server.script = seats(from_table(blind), from_table(majority))
    report = evaluate(desk, numbered(60))

    for figures, chance in zip(report.models.values(), chances, strict=True):
        assert figures.low < chance < figures.high
    outvoted = sum(given.count(n) == 1 for n, given in blind.items())
    assert report.seat_changes.right_to_wrong == outvoted > 15
    assert findings(report)["debate", "openai:a"] == "worse"
    assert findings(report)["debate", "vote"] == "same"
    assert report.advice.sentence == (
        "The cheapest set-up, by tokens, that is not measurably worse than the best is openai:a "
        f"alone ({report.models['openai:a'].accuracy:.0%} right), which is itself the best."
    )


@pytest.mark.parametrize(
    ("questions", "cheapest", "ending"),
    [
        (3, "openai:a", "the best is the debate (100% right), and there are too few questions"),
        (18, "debate", "is the debate (100% right), which is itself the best."),
    ],
)
def test_a_dearer_set_up_is_advised_only_once_it_is_measurably_better(
    desk, server, questions, cheapest, ending
):
    server.script = seats(lambda model, n: n if n % 3 == "abc".index(model) else 0, all_right)
    advice = evaluate(desk, numbered(questions), set_up={"prices": PRICES}).advice
    assert (advice.best, advice.cheapest, advice.by) == ("debate", cheapest, "cost")
    assert ending in advice.sentence


def test_a_model_that_only_fails_is_never_the_bargain(desk, server):
    server.script = seats(lambda model, number: error(401) if model == "a" else number)
    assert evaluate(desk, numbered(2)).advice.cheapest == "openai:b"


def test_unknown_tokens_are_not_zero(desk, server):
    server.script = lambda request: completion("A: 1", usage=None)
    report = evaluate(desk, numbered(1), set_up={"prices": PRICES})
    assert (report.vote.input_tokens, report.vote.cost, report.advice.by) == (None, None, "calls")


def test_repeats_are_counted_and_do_not_pass_for_more_questions(desk, server):
    server.script = seats(lambda model, number: number if number % 2 else 0)
    once = evaluate(desk, numbered(4)).debate
    thrice = evaluate(desk, numbered(4), repeat=3)
    assert (thrice.questions, thrice.debate.right, thrice.debate.of) == (4, 6, 12)
    assert (thrice.debate.low, thrice.debate.high) == (once.low, once.high)
    assert len(server.requests) == 36


def test_an_erased_key_or_answer_leaves_no_byte_and_no_score(desk, server, home):
    server.script = seats(all_right)
    rows = [{**row, "answer": f"zebra{row['answer']}"} for row in numbered(4)]
    run(desk, rows)
    assert not any("zebra" in request.user for request in server.requests)
    desk.redact(id="sums.1", section="key")
    desk.redact(id="sums.2", turn=0)
    desk.do(DeleteDebate, id="sums.3", reason="private")
    report = desk.query(GetEvaluation, name="sums")
    assert (report.questions, report.erased, report.debate.of) == (1, 2, 1)
    assert [f"zebra{n}".encode() in bytes_in(home) for n in (1, 3, 4)] == [False, False, True]


def test_two_runs_are_compared_on_the_questions_that_they_share(desk, server):
    server.script = seats(all_right)
    run(desk, numbered(9), name="old")
    server.script = seats(lambda model, number: number if model == "a" else 0)
    run(desk, numbered(9, first=3)[::-1], name="new", models=["openai:a", "openai:x", "openai:y"])
    compared = desk.query(CompareEvaluations, first="new", second="old")
    assert compared.questions == 7
    assert [
        (e.set_up, e.first.right, e.second.right, e.comparison.finding) for e in compared.set_ups
    ] == [
        ("openai:x : openai:b", 0, 7, "worse"),
        ("openai:y : openai:c", 0, 7, "worse"),
        ("openai:a", 7, 7, "too_few"),
        ("vote", 0, 7, "worse"),
        ("debate", 0, 7, "worse"),
    ]
    run(desk, numbered(1, first=50), name="apart")
    with pytest.raises(Refused, match="no question and answer in common"):
        desk.query(CompareEvaluations, first="old", second="apart")


@pytest.mark.parametrize(
    ("key", "given"), [("yes", ("Yes", "True", "No")), ("3,5", ("3.5", "3,5", "4"))]
)
def test_the_vote_takes_as_one_what_is_marked_as_one(desk, server, key, given):
    server.script = seats(from_table({1: given}))
    report = evaluate(desk, [{"question": "What of item #1?", "answer": key}])
    assert levels(report.vote_agreement) == [(2, 1, 1)]


def test_a_yes_is_no_answer_to_a_sum(desk, server):
    rows = [{"question": "Can you add 2 and 2?", "answer": "4"}]
    server.script = lambda r: sensible(r) | {"question_type": "yes_no"}
    report = evaluate(desk, rows, models=["openai:m"], set_up={"protocol": "council"})
    assert desk.show("sums.1").outcome == "go"
    assert set(report.debates[0].marks.values()) == {"undecided"}


def test_a_failed_call_does_not_make_a_model_the_cheapest(desk, server):
    server.script = seats(lambda model, n: error(400) if (model, n) == ("a", 1) else n)
    assert evaluate(desk, numbered(4)).advice.cheapest == "openai:b"


def test_the_advice_says_when_it_rests_on_fewer_questions(desk, server):
    server.script = seats(lambda model, n: error(400) if n == 2 and model in "ab" else n)
    run(desk, numbered(4))
    desk.resume(id="sums.2", seats={"member-1": "openai:d", "member-2": "openai:e"})
    advice = desk.query(GetEvaluation, name="sums").advice
    assert advice.sentence.startswith("On the 3 that every set-up finished, the cheapest")
