import tomllib

import pytest

from moothall.adapters.formats.protocol_file import read_protocol, to_toml
from moothall.application.catalogue import protocols
from moothall.application.messages.commands import CloseDebate, PickSpeaker, RetryTurn
from moothall.application.messages.queries import ListProtocols
from moothall.domain.errors import InvalidInput, Refused
from support.model_server import error

RACI = {
    "responsible": "Dev",
    "accountable": "Lead",
    "consulted": ["Ops", "dev"],
    "informed": ["PR"],
}
THREE = {"members": ["A", "B", "C"]}
ORDERS = [
    ("speed", {}, "Wind Wall Door"),
    ("raci", {}, "responsible consulted responsible accountable informed"),
    ("raci", {"roles": RACI}, "Dev Ops Dev Dev Lead PR"),
    ("raci", {"roles": {"responsible": "Dev"}}, "Dev accountable"),
    ("round-robin", {"roles": THREE, "rounds": 2}, "A B C A B C scribe"),
    ("consult", {"roles": {"advisor": "Arborist"}}, "Arborist"),
]


def seats(debate):
    return " ".join(turn.seat for turn in debate.transcript)


@pytest.mark.parametrize("model", ["offline", "openai:m"])
@pytest.mark.parametrize(("protocol", "fields", "order"), ORDERS)
def test_each_protocol_ends_in_its_documented_order(desk, model, protocol, fields, order):
    debate = desk.ask(protocol=protocol, models=[model], **fields)
    assert (debate.status, seats(debate), debate.decision.outcome) == ("decided", order, None)
    assert debate.decision.synthesis in [turn.content for turn in debate.transcript]
    assert desk.verify().ok


@pytest.mark.parametrize("model", ["offline", "openai:m"])
def test_a_committee_of_models_is_counted(desk, model):
    debate = desk.ask(protocol="committee", models=[model], roles=THREE)
    assert sorted(seats(debate).split()[:3]) == ["A", "B", "C"]
    assert (debate.status, sum(debate.decision.tally.values())) == ("decided", 3)


@pytest.mark.parametrize("model", ["offline", "openai:m"])
def test_a_moderator_opens_steps_in_sums_up_and_closes(desk, server, model):
    debate = desk.ask(
        protocol="round-robin", models=[model], roles=THREE, rounds=2, seats={"moderator": model}
    )
    round_ = ["A", "interim", "B", "interim", "C", "round_summary"]
    spoken = [t.phase if t.seat == "moderator" else t.seat for t in debate.transcript]
    assert spoken == ["opening", *round_, *round_, "closing"]
    for earlier, request in enumerate(server.asked()):
        assert request.user.count("Words of") == earlier


def test_language_and_character_limit_reach_the_prompt_and_hold(desk, server):
    server.script = lambda request: "成本" * 50
    debate = desk.ask(protocol="round-robin", rounds=1, language="Japanese", max_chars=20)
    assert {(len(turn.content), turn.truncated) for turn in debate.transcript} == {(20, True)}
    assert "write in Japanese" in server.asked()[0].user
    assert "at most 20 characters" in server.asked()[0].user


def test_round_robin_goes_on_without_a_debater_and_code_stands_in_for_the_summary(desk, server):
    server.script = lambda request: error(400) if request.seat in ("B", "scribe") else None
    debate = desk.ask(protocol="round-robin", roles=THREE, rounds=2)
    assert (debate.status, seats(debate)) == ("decided", "A C A C")
    assert debate.decision.summary.endswith("A: Words of A.\n\nC: Words of C.")


def test_a_round_in_which_nobody_answers_pauses_the_run(desk, server):
    server.script = lambda r: error(400) if "Words of C" in r.user and r.seat != "scribe" else None
    debate = desk.ask(protocol="round-robin", roles=THREE, rounds=5)
    assert (debate.status, seats(debate), len(debate.failures)) == ("paused", "A B C", 3)


@pytest.mark.parametrize("named", [{}, {"moderator": "offline"}])
def test_with_no_debater_heard_it_pauses_and_resume_asks_them_all(desk, server, named):
    server.script = lambda request: error(400)
    paused = desk.ask(protocol="round-robin", roles=THREE, rounds=1, seats=named)
    assert (paused.status, paused.pause.absent) == ("paused", ["A", "B", "C"])
    assert desk.resume().status == "paused"
    server.script = lambda request: None
    debate = desk.resume()
    assert [turn.seat for turn in debate.transcript if turn.phase == "debate"] == ["A", "B", "C"]
    assert (debate.status, debate.failures) == ("decided", [])


def test_a_retried_turn_has_its_own_context_and_is_heard_from_then_on(desk, server):
    server.script = lambda request: error(400) if request.seat == "B" else None
    roles = {"members": ["A", "B", "C", "D"]}
    desk.ask(protocol="round-robin", roles=roles, rounds=1, seats={"D": "human"})
    with pytest.raises(Refused, match="no failed turn"):
        desk.do(RetryTurn, seat="A")
    desk.do(RetryTurn, seat="b")
    server.script = lambda request: None
    desk.say("D", "My turn.")
    debate = desk.resume()
    retried, summary = server.asked()[-2:]
    assert (seats(debate), debate.failures) == ("A C D B scribe", [])
    assert ("Words of A" in retried.user, "Words of C" in retried.user) == (True, False)
    assert summary.user.index("Words of B") < summary.user.index("Words of C")


def test_a_failed_observation_does_not_pause_raci(desk, server):
    server.script = lambda request: error(400) if request.seat == "informed" else None
    debate = desk.ask(protocol="raci")
    assert (debate.status, debate.failures[0].phase) == ("decided", "observation")


@pytest.mark.parametrize(
    ("protocol", "roles"),
    [
        ("raci", {"responsible": "A", "accountable": "a"}),
        ("raci", {"consulted": list("abcdef")}),
        ("raci", {"consulted": ["A"], "informed": ["a"]}),
        ("consult", {"advisor": "questioner"}),
        ("committee", {"members": []}),
        ("committee", {"members": ["A", "a"]}),
        ("committee", {"members": ["chair"]}),
        ("committee", {"members": [str(n) for n in range(32)]}),
        ("committee", {"decision_type": "duel"}),
        ("council", {"advisor": "A"}),
    ],
)
def test_roles_that_make_no_sense_are_refused(desk, protocol, roles):
    with pytest.raises(InvalidInput):
        desk.open(protocol, roles=roles)


def test_the_advisor_answers_first_and_then_the_floor_is_open(desk):
    assert desk.open("consult", opening="When do we prune?").next.seats == ["Advisor"]
    with pytest.raises(Refused):
        desk.say("Questioner")
    assert desk.say("Advisor").next.seats == []


def test_a_pick_can_replace_the_advisor(desk):
    desk.open("consult", opening="When?")
    desk.do(PickSpeaker, seat="Neighbour")
    assert desk.say("Neighbour").next.seats == []


def test_a_committee_counts_members_latest_clear_votes(desk):
    desk.open("committee", roles=THREE | {"decision_type": "go_nogo"}, opening="Open in May?")
    assert not desk.say("A", "Go read the logs first, I object").voted
    for seat, words in (("B", "**GO**"), ("C", "GO"), ("Guest", "GO"), ("C", "NO-GO: no fence")):
        desk.say(seat, words)
    for seat, small_talk in (("C", "Yes"), ("B", "Stop, wait a second")):
        assert not desk.say(seat, small_talk).voted
    debate = desk.show()
    assert (debate.standing_votes, debate.awaiting) == ({"B": "support", "C": "oppose"}, ["A"])
    desk.say("A", "Vote: no-go")
    desk.do(CloseDebate, synthesis="We say go anyway.")
    decision = desk.show().decision
    assert (decision.outcome, decision.tally["oppose"]) == ("stop", 2)
    assert [change.seat for change in decision.changed_votes] == ["C"]
    assert [dissent.seat for dissent in decision.minority_report] == ["B"]


def test_a_committee_closed_without_a_quorum_has_no_outcome(desk):
    desk.open("committee", roles=THREE, opening="Which?", options=["May", "June"])
    desk.say("A", "Vote: June")
    desk.do(CloseDebate, synthesis="Adjourned.")
    decision = desk.show().decision
    assert (decision.outcome, decision.tally["June"], decision.absent) == (None, 1, ["B", "C"])


@pytest.mark.parametrize("built_in", protocols(ListProtocols()).protocols, ids=lambda p: p.name)
def test_a_printed_protocol_opens_as_the_built_in_does(desk, built_in):
    desk.open(tomllib.loads(to_toml(built_in)), context=["Some notes."])
    frozen, log = desk.events("debate.opened")[0].data["protocol"], desk.log()
    tasks = [
        phase.get("task") and log.texts[phase["task"]["commitment"]] for phase in frozen["phases"]
    ]
    assert tasks == [phase.task for phase in built_in.definition.phases]


def own(**changes):
    return {
        "Name": "duel",
        "verdict": "Majority",
        "seats": [{"name": "Pro"}, {"name": "Con", "brief": "Argue against, s'il vous plaît."}],
        "phases": [
            {"name": "Case", "seats": ["pro", "con"], "task": "Argue."},
            {"name": "vote", "seats": ["PRO", "CON"], "Form": "Ballot", "sees": ["case"]},
        ],
    } | changes


def test_a_users_protocol_runs_whatever_its_letter_case(desk, server):
    debate = desk.ask(protocol=own())
    assert (debate.protocol, debate.decision.outcome) == ("duel", "go")
    assert all("Words of noC" in request.user for request in server.asked("ballot"))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"rounds": 0}, "for ever"),
        ({"rounds": 10**9}, "10,000 turns"),
        ({"rounds": float("inf")}, "rounds"),
        ({"phases": [{"name": "talk"}]}, "for ever"),
        ({"by_hand": True}, "by hand"),
        ({"phases": [{"name": "talk", "seats": ["Nobody"]}]}, "not a seat"),
        ({"phases": [{"name": "talk", "seats": ["Pro"]}]}, "needs ballots"),
        (
            {"phases": [{"name": "v", "seats": ["Pro"], "form": "ballot", "quorum": "none"}]},
            "quorum",
        ),
        ({"phases": [{"name": "talk", "form": "song"}]}, "phases item 1 form"),
        ({"phases": [{"name": "talk", "seats": ["Pro"], "quorum": "none"}]}, "nobody heard"),
        ({"goto": 1}, "goto"),
    ],
)
def test_an_unsound_protocol_is_refused_with_its_cause(desk, changes, cause):
    with pytest.raises(InvalidInput, match=cause):
        desk.ask(protocol=own(**changes))


def test_a_retried_summary_does_not_displace_a_later_one(desk, server):
    def script(request):
        return error(400) if len(server.asked()) == 1 else f"Summary {len(server.asked())}"

    server.script = script
    summing = {"name": "sum", "seats": ["Pro"], "form": "synthesis", "quorum": "none"}
    protocol = own(verdict="none", rounds=2, phases=[summing, {"name": "talk", "seats": ["Con"]}])
    desk.ask(protocol=protocol, seats={"Con": "human"})
    desk.say("Con")
    desk.resume()
    desk.do(RetryTurn, seat="Pro")
    desk.say("Con")
    debate = desk.resume()
    assert (debate.transcript[-1].content, debate.decision.synthesis) == ("Summary 3", "Summary 2")


@pytest.mark.parametrize(("lost", "place"), [("top", "mine.toml: "), ("first", "toml, line 2: ")])
def test_a_missing_key_is_not_blamed_on_a_later_line_that_has_it(tmp_path, lost, place):
    text = 'name = "top"\n[[seats]]\nname = "first"\n[[seats]]\nname = "second"\n'
    (tmp_path / "mine.toml").write_text(text.replace(f'name = "{lost}"', ""))
    with pytest.raises(InvalidInput, match=f"{place}`.*name` is required"):
        read_protocol(tmp_path / "mine.toml")
