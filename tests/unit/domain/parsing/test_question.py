import pytest

from moothall.domain.parsing.question import read_message


@pytest.mark.parametrize(
    ("message", "field", "value"),
    [
        ("Ship v2.0 now? It is late.", "title", "Ship v2.0 now?"),
        ("成本太高。怎么办", "title", "成本太高。"),
        ("word " * 40, "title", "word " * 17 + "word\u2026"),
        ("Plan. Goals: speed, less toil. Constraints: $5,000", "goals", ("speed", "less toil")),
        ("Plan. Goals: speed Constraints: $5,000, no hires", "constraints", ("$5,000", "no hires")),
        ("Plan\r\nGOALS:\r\n- speed\r\n- calm\r\n\r\nMore.", "goals", ("speed", "calm")),
        ("Add a cache to cut latency within a month", "goals", ("cut latency",)),
        ("Goals:\n1. Low cost\n2. High speed", "goals", ("Low cost", "High speed")),
        ("Should we switch to postgres?", "goals", ()),
        ("Is the plan written by Alice any good?", "constraints", ()),
        ("Should we move our jobs to a queue?", "goals", ()),
        ("Move by May, without downtime.", "constraints", ("by May", "without downtime")),
        ("Should we merge? No tests were changed.", "constraints", ()),
        ("Should we merge? It ran without errors.", "constraints", ()),
        ("Should we merge? No reviewer has seen it.", "constraints", ()),
        ("Should we merge? No tests changed in this PR.", "constraints", ()),
        ("Should we merge? No regressions found.", "constraints", ()),
        ("Should we merge? No one reviewed it yet.", "constraints", ()),
        ("No tests were changed, should we merge?", "constraints", ()),
        ("Should we move? Do it within 2 weeks.", "constraints", ("within 2 weeks",)),
        ("Should we move? We want it done by Friday.", "constraints", ("by Friday",)),
        ("Should we move? It cannot exceed $500.", "constraints", ("cannot exceed $500",)),
        ("Should we? No downtime is acceptable.", "constraints", ("No downtime is acceptable",)),
        ("Should we move? No unplanned downtime.", "constraints", ("No unplanned downtime",)),
        ("Should we move? No downtime.", "constraints", ("No downtime",)),
        ("Should we move? It must be done by May.", "constraints", ("must be done", "by May")),
        ("Do we need a casino licence?", "constraints", ()),
        ("Move. The budget is small.", "constraints", ("The budget is small.",)),
        ("Should the team get lunch?", "kind", "general"),
        ("Should we hire a designer?", "kind", "hiring"),
        ("Infra for the product launch", "kind", "engineering"),
        ("Is the production line a luxury?", "kind", "general"),
    ],
)
def test_what_is_drawn_from_one_message(message, field, value):
    assert getattr(read_message(message), field) == value
