import pytest

from moothall.domain.protocols.catalogue import ABOUT, built_in, seat_plan


@pytest.mark.parametrize(
    ("name", "models", "groupings"),
    [
        ("fixed", 0, {"turn": "round"}),
        ("mediated", 0, {"turn": "none"}),
        ("committee", 0, {"brief": "phase", "review": "phase"}),
        ("round-robin", 1, {"debate": "round", "summary": "phase"}),
        ("consult", 1, {"answer": "phase_and_round"}),
    ],
)
def test_what_a_transcript_gathers_each_phase_under(name, models, groupings):
    protocol = built_in(name, models=models)
    assert {phase.name: protocol.grouping(phase) for phase in protocol.phases} == groupings


def test_the_seats_that_a_caller_can_fill():
    plans = {name: seat_plan(name) for name in ABOUT}
    assert (plans["fixed"].seats, plans["speed"].seats) == ((), ("Wind", "Wall", "Door"))
    assert (plans["committee"].member, plans["committee"].seats) == ("member", ("Chair",))
    assert (plans["round-robin"].member, plans["round-robin"].optional) == (
        "debater",
        ("moderator",),
    )
    by_hand = [name for name, plan in plans.items() if plan.by_hand]
    assert by_hand == ["consult", "committee", "fixed", "mediated"]
