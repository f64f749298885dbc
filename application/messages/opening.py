"""What a request to open a debate means by itself: its protocol, and who fills the seats."""

from collections.abc import Sequence

from moothall.application.messages import commands
from moothall.domain.debate.seats import is_human
from moothall.domain.errors import InvalidInput
from moothall.domain.protocols.catalogue import Roles, built_in, refuse_roles
from moothall.domain.protocols.definition import Protocol


def protocol_of(command: commands.OpenDebate) -> Protocol[str]:
    roles = Roles(**vars(command.roles))
    if isinstance(command.protocol, str):
        models = len(command.models) or isinstance(command, commands.Ask)
        protocol = built_in(command.protocol, roles, seats=list(command.seats), models=models)
    else:
        protocol = command.protocol
        refuse_roles(roles, "given")
    if command.quick and protocol.verdict != "answer":  # which always ends when all agree
        protocol = protocol.model_copy(update={"quick": True})
    if command.rounds is None:
        return protocol
    if protocol.by_hand:
        raise InvalidInput(
            "A debate driven by hand has no set `rounds`; limit it with `max_rounds`."
        )
    return protocol.model_copy(update={"rounds": command.rounds})


def unnamed_seats(command: commands.OpenDebate, protocol: Protocol[str]) -> list[str]:
    named = {seat.casefold() for seat in command.seats}
    return [seat.name for seat in protocol.seats if seat.name.casefold() not in named]


def models_to_deal(command: commands.OpenDebate, protocol: Protocol[str]) -> Sequence[str] | None:
    """The models for the unnamed seats. None if the request leaves those to the default models."""
    if command.models or not (
        unnamed_seats(command, protocol) and isinstance(command, commands.Ask)
    ):
        return command.models
    # Optional seats left unnamed, such as the summary writer, take the first named model.
    named = {seat.casefold() for seat in command.seats}
    given = [model for model in command.seats.values() if not is_human(model)]
    everyone_named = all(
        phase.quorum == "none" or named.issuperset(map(str.casefold, phase.seats))
        for phase in protocol.phases
    )
    return given[:1] if given and everyone_named else None
