"""An outcome answers what was asked, and never says the opposite of what the seats meant."""

import json

import pytest
from markdown_it import MarkdownIt

from moothall.adapters.formats.export import ExportDebate, export
from moothall.adapters.formats.outcomes import headline, outcome_label, tally_line
from moothall.application.messages.search import Search
from moothall.domain.errors import InvalidInput
from support.desk import MEMBERS, QUESTION
from support.model_server import error, sensible

REVIEW = "Review this pull request."
GERMAN = "Sollen wir diesen Pull Request mergen?"
REFUSAL = "Do not merge this pull request: it deletes user data."
CONDITION = "Fix the injection first"
SQL = (
    "Run this, and wait for it to finish on every replica before you deploy the new reader, "
    "since the old one cannot read the column while it is being filled:\n"
    "```sql\n-- first add the column\nALTER TABLE orders ADD COLUMN region text;\n"
    "UPDATE orders SET region = 'Member A' WHERE id < 0xFFFFFFFFFFFF AND note <> '<b>';\n```\n"
    "Afterwards do NOT drop the index."
)


def exported(desk, format_):
    return export(desk.client, ExportDebate(id="d", format=format_)).content


def council(server, vote, *, takes_it_as=None, motion=REFUSAL, **fields):
    """`vote` is everyone's, or a list with None for a seat that fails."""

    def script(request):
        if request.form == "speech":
            return motion
        own = (
            vote if isinstance(vote, str) else [*vote, ""][[*MEMBERS, "chair"].index(request.seat)]
        )
        if own is None:
            return error(400)
        if takes_it_as == "open" and "short_answer" in request.user:
            return {"question_type": "open", "full_answer": motion, "short_answer": motion}
        reply = sensible(request, own) | fields.get(request.form, {})
        return reply | ({"question_type": takes_it_as} if takes_it_as else {})

    server.script = script


def test_an_adopted_refusal_is_the_answer_and_never_go(desk, server):
    council(server, "support", takes_it_as="open")
    debate = desk.ask(REVIEW)
    assert (debate.decision.outcome, debate.decision.synthesis) == ("answered", REFUSAL)
    assert "support" not in {ballot.vote for ballot in debate.ballots}
    assert desk.query(Search, query="review").hits[0].outcome == "answered"
    assert desk.report("decisions")[0].outcome == "answered"
    assert f"## Decision\n\n> {REFUSAL[:-1]}" in exported(desk, "adr")
    for format_ in ("markdown", "adr", "html", "octave", "artifact"):
        text = exported(desk, format_)
        assert REFUSAL in text, format_
        assert not any(go in text for go in ('"go"', "**go**", ">go<", "::go")), format_


def test_to_reject_the_chairs_answer_is_not_to_say_stop(desk, server):
    council(server, "oppose")
    debate = desk.ask(REVIEW, protocol="committee")
    assert (debate.status, debate.decision.outcome) == ("stalemate", None)
    assert (debate.decision.answer, headline(debate.decision)) == (None, "no answer adopted")


@pytest.mark.parametrize(
    "question",
    [
        GERMAN,
        "このプルリクエストをマージすべきですか",
        "Merge it, y/n",
        "When it passes, do we merge?",
    ],
)
def test_the_seats_say_that_a_question_takes_yes_or_no(desk, server, question):
    council(server, "oppose", takes_it_as="yes_no")
    debate = desk.ask(question)
    assert (debate.decision.outcome, debate.decision.executive.decision) == ("stop", "no")
    assert (debate.decision.motion, server.asked("speech")) == (question, [])
    assert sum(ballot.opening for ballot in debate.ballots) == 5


@pytest.mark.parametrize("question", ["Can someone review this?", "Do kogo należy ten moduł?"])
def test_the_seats_say_that_a_question_only_looks_like_a_yes_or_no_one(desk, server, question):
    council(server, "support", takes_it_as="open")
    assert desk.ask(question).decision.synthesis == REFUSAL


def test_a_committee_answers_an_open_question_unless_its_job_is_to_approve(desk, server):
    council(server, "support")
    assert desk.ask(REVIEW, protocol="committee").decision.answer == REFUSAL
    approving = {"protocol": "committee", "roles": {"decision_type": "go_nogo"}}
    assert desk.ask("Release 2.0", id="r", **approving).decision.executive.decision == "go"
    assert "support approves what is put before you" in server.asked("ballot")[-1].user
    with pytest.raises(InvalidInput, match="cannot answer an open question"):
        desk.ask(REVIEW, id="o", question="open", **approving)


def test_a_minority_cannot_make_a_question_a_yes_or_no_one(desk, server):
    def script(request):
        kind = "yes_no" if request.seat in MEMBERS[:2] else "open"
        return REFUSAL if request.form == "speech" else sensible(request) | {"question_type": kind}

    server.script = script
    assert desk.ask(REVIEW).decision.outcome == "answered"


@pytest.mark.parametrize(
    ("question", "settled", "outcome"), [(REVIEW, "yes_no", "go"), (QUESTION, "open", "answered")]
)
def test_the_asker_can_settle_the_type(desk, server, question, settled, outcome):
    council(server, "support", takes_it_as="open" if settled == "yes_no" else "yes_no")
    assert desk.ask(question, question=settled).decision.outcome == outcome
    assert not any("question_type" in request.user for request in server.asked())


def test_a_dialectic_adopts_doors_words_and_says_no_go(desk, server):
    council(server, "support")
    decision = desk.ask("Should we merge?", protocol="dialectic").decision
    assert (decision.outcome, decision.answer) == ("answered", REFUSAL)


def test_a_dialectic_refuses_options(desk, server):
    with pytest.raises(InvalidInput, match="never among options"):
        desk.ask("Which?", protocol="dialectic", options=["Redis", "Kafka"])
    assert server.requests == []


def test_a_ballot_that_weighs_both_options_counts_for_the_one_it_picks(desk, server):
    weighing = "### Redis\nToo fragile.\n\n### Kafka\nDurable. I vote for Kafka."
    server.script = lambda r: weighing if r.form == "ballot" else sensible(r, "Kafka")
    decision = desk.ask("Which queue?", options=["Redis", "Kafka"]).decision
    assert (decision.outcome, decision.tally["Kafka"]) == ("Kafka", 5)


def test_a_ballot_that_only_weighs_is_asked_for_again(desk, server):
    def script(request):
        first_time = request.form == "ballot" and "could not be read" not in request.user
        return (
            "### Redis\nFragile.\n### Kafka\nDurable." if first_time else sensible(request, "Kafka")
        )

    server.script = script
    assert desk.ask("Which queue?", options=["Redis", "Kafka"]).decision.tally["Kafka"] == 5
    assert len(server.asked("ballot")) == 10


def test_slips_in_a_models_json_lose_neither_its_vote_nor_its_words(desk, server):
    def script(request):
        return repr(sensible(request, "oppose")).replace("}", ",}").replace("of", r"\$")

    server.script = script
    debate = desk.ask()
    assert (debate.decision.outcome, debate.failures) == ("stop", [])
    assert (
        "Plan $ tsigetarts." in next(t for t in debate.transcript if t.seat == "strategist").content
    )


@pytest.mark.parametrize(
    ("words", "outcome", "status"),
    [
        ("NO-GO. I do not sign this off.", "stop", "Rejected"),
        ("GO. I sign this off.", "go", "Accepted"),
        ("Approve, but only if we keep a backup.", "iterate", "Proposed"),
        ("I need to think about it.", None, "Proposed"),
    ],
)
def test_racis_verdict_is_the_accountable_seats(desk, words, outcome, status):
    desk.ask(protocol="raci", seats={"accountable": "human"})
    receipt = desk.say("accountable", words)
    assert (receipt.not_counted is None) == (outcome is not None)
    decision = desk.resume().decision
    assert (decision.outcome, decision.synthesis) == (outcome, words)
    assert f"## Status\n\n{status}" in exported(desk, "adr")


def test_a_round_robin_that_loses_its_provider_pauses_and_resumes(desk, server):
    server.script = lambda request: error(401) if len(server.requests) > 3 else None
    debate = desk.ask(protocol="round-robin")
    assert (debate.status, debate.decision, len(debate.transcript)) == ("paused", None, 3)
    server.script = lambda request: None
    debate = desk.resume()
    assert (debate.status, debate.failures) == ("decided", [])
    assert [turn.round for turn in debate.transcript[:9]] == [1, 1, 1, 2, 2, 2, 3, 3, 3]


def test_a_condition_leads_the_decision_everywhere(desk, server):
    def script(request):
        own = ["Add a test"] if request.seat == "strategist" else []
        return sensible(request, "conditional") | {"conditions": [*own, CONDITION]}

    server.script = script
    decision = desk.ask().decision
    assert (decision.outcome, decision.conditions) == ("iterate", [CONDITION, "Add a test"])
    assert json.loads(exported(desk, "json"))["decision"]["conditions"][0] == CONDITION
    for format_ in ("adr", "markdown", "html"):
        text = exported(desk, format_)
        assert text.index(CONDITION) < text.index(decision.summary), format_
    assert CONDITION in exported(desk, "artifact")


def test_what_a_supporter_asks_for_is_a_condition_too(desk, server):
    council(server, "support", ballot={"conditions": [CONDITION]})
    decision = desk.ask().decision
    assert (decision.outcome, decision.conditions) == ("go", [CONDITION])


def test_an_erased_condition_leaves_the_decision(desk, server):
    def script(request):
        if request.seat == "strategist":
            return sensible(request, "conditional") | {"conditions": ["Ask Zebedee"]}
        return None

    server.script = script
    desk.ask()
    (cast,) = (
        event
        for event in desk.events("ballot.cast")
        if event.data["choice"] == "conditional" and not event.data["opening"]
    )
    assert desk.show().decision.conditions == ["Ask Zebedee"]
    desk.redact(event=cast.seq)
    assert "Ask Zebedee" not in desk.show().decision.conditions


def test_a_split_with_absences_is_no_majority(desk, server):
    council(server, ["support", "support", "oppose", None, None])
    decision = desk.ask().decision
    assert (headline(decision), decision.confidence) == ("no majority", None)
    assert tally_line(decision).startswith("absent: execution_planner, cost_roi")
    assert (decision.majority, decision.minority_report) == (False, [])
    assert (decision.executive.decision, outcome_label(desk.show())) == (None, "no majority")
    assert outcome_label(desk.query(Search, query="queue").hits[0]) == "no majority"
    assert outcome_label(desk.report("decisions")[0]) == "no majority"
    assert "Outcome: no majority" in server.asked("record")[0].user
    for format_ in ("octave", "artifact"):
        assert "no majority" in exported(desk, format_), format_
    assert "% of seats" not in exported(desk, "adr") + exported(desk, "html")


@pytest.mark.parametrize("chair_answers", [True, False])
def test_a_step_with_code_in_it_is_kept_whole(desk, server, chair_answers):
    fields = {"actions": [SQL]}
    council(
        server,
        "support",
        record=fields | ({} if chair_answers else {"summary": ""}),
        proposal=fields,
    )
    decision = desk.ask().decision
    assert (decision.worded_by, decision.actions) == ("chair" if chair_answers else "code", [SQL])
    fences = [t for t in MarkdownIt().parse(exported(desk, "adr")) if t.type == "fence"]
    assert (fences[0].info, fences[0].content) == ("sql", SQL.split("```")[1].removeprefix("sql\n"))


def test_a_list_with_nothing_to_say_is_empty(desk, server):
    council(server, "support", record={"risks": [], "tradeoffs": ["None"], "actions": ["Do it."]})
    decision = desk.ask().decision
    assert decision.worded_by == "chair"
    assert (decision.risks, decision.tradeoffs, decision.actions) == ([], [], ["Do it."])
    assert "### Risks" not in exported(desk, "adr")


def test_a_fact_is_not_sent_as_a_constraint(desk, server):
    assert desk.ask("Should we merge? No tests were changed.").constraints == []
    assert not any("Constraints" in request.user for request in server.asked())
