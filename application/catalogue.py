"""The queries that need no store: the built-in protocols, and what a topic says."""

from moothall.application.messages import views
from moothall.application.messages.queries import (
    ListProtocols,
    ReadMessage,
)
from moothall.domain.parsing.question import Intake, read_message
from moothall.domain.protocols.catalogue import ABOUT, SeatPlan, built_in, seat_plan


def protocols(query: ListProtocols) -> views.ProtocolList:
    """Each built-in in its default shape, which is also a starting point for a new one."""
    found = map(built_in, [query.name] if query.name else ABOUT)
    return views.ProtocolList(
        protocols=[
            views.ProtocolInfo(name=p.name, about=ABOUT[p.name], definition=p) for p in found
        ]
    )


def intake(query: ReadMessage) -> Intake:
    """What opening a debate would draw from this topic, for the caller to correct."""
    return read_message(query.topic)


def seat_plans() -> list[SeatPlan]:
    return [seat_plan(name) for name in ABOUT]
