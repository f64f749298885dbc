import pytest

from support.desk import MEMBERS, QUESTION


def test_it_is_repeatable_and_its_roles_differ(desk):
    first, second = (desk.ask(id=name, models=["offline"]) for name in "ab")
    assert first.decision.votes == second.decision.votes
    assert first.decision.summary == second.decision.summary
    assert len({turn.content for turn in first.transcript}) == 2 * len(MEMBERS)


@pytest.mark.parametrize(
    ("topic", "outcome"),
    [
        (QUESTION, "go"),
        ("Should we delete the production database tonight without a backup?", "stop"),
        ("Should we hire a vendor to rewrite the portal?", "iterate"),
    ],
)
def test_its_votes_depend_on_the_question(desk, topic, outcome):
    assert desk.ask(topic, models=["offline"]).decision.outcome == outcome


def test_its_choice_of_option_depends_on_the_context(desk):
    context = ["Alpha is risky and expensive. Beta is cheaper, proven and reversible."]
    debate = desk.ask("Which?", models=["offline"], options=["Alpha", "Beta"], context=context)
    assert debate.decision.outcome == "Beta"


@pytest.mark.parametrize("protocol", ["council", "dialectic"])
@pytest.mark.parametrize("topic", [QUESTION, "How should the seed library run?", "成本"])
def test_everything_it_says_is_marked(desk, protocol, topic):
    debate = desk.ask(topic, models=["offline"], protocol=protocol)
    assert (debate.failures, debate.offline, debate.decision.offline) == ([], True, True)
    assert all(entry.offline for entry in [*debate.transcript, *debate.ballots])
