"""A protocol as people write one: with keys, keywords and names in any letter case."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from moothall.domain.protocols.definition import Protocol
from moothall.domain.texts import clean

_KEYWORDS = ("verdict", "form", "stage", "quorum")


def _tidy_table(table: Any) -> Any:
    if not isinstance(table, dict):
        return table
    tidy = {key.casefold().replace("-", "_"): value for key, value in table.items()}
    if len(tidy) < len(table):
        raise ValueError("gives one key twice, in different spellings")
    for key, value in tidy.items():
        if isinstance(value, str):
            tidy[key] = value.strip().casefold() if key in _KEYWORDS else clean(value)
    return tidy


def _tidy(written: Any) -> Any:
    protocol = _tidy_table(written)
    for key in ("seats", "phases"):
        if isinstance(protocol, dict) and isinstance(protocol.get(key), list):
            protocol[key] = [_tidy_table(table) for table in protocol[key]]
    return protocol


def _respell(protocol: Protocol[str]) -> Protocol[str]:
    seats = {seat.name.casefold(): seat.name for seat in protocol.seats}
    names = {phase.name.casefold(): phase.name for phase in protocol.phases}
    phases = tuple(
        phase.model_copy(
            update={
                "name": names[phase.name.casefold()],
                "seats": tuple(seats.get(seat.casefold(), seat) for seat in phase.seats),
                "sees": phase.sees and tuple(names.get(n.casefold(), n) for n in phase.sees),
            }
        )
        for phase in protocol.phases
    )
    return protocol.model_copy(update={"phases": phases})


WrittenProtocol = Annotated[Protocol[str], BeforeValidator(_tidy), AfterValidator(_respell)]
