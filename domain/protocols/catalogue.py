"""The built-in protocols, by name."""

from moothall.domain.errors import InvalidInput
from moothall.domain.protocols.council import COUNCIL
from moothall.domain.protocols.model import Protocol
from moothall.domain.protocols.triad import DIALECTIC, FIXED, MEDIATED

BUILT_IN = {protocol.name: protocol for protocol in (COUNCIL, DIALECTIC, FIXED, MEDIATED)}


def built_in(name: str) -> Protocol[str]:
    try:
        return BUILT_IN[name.casefold()]
    except KeyError:
        known = ", ".join(BUILT_IN)
        raise InvalidInput(f"There is no protocol named '{name}'; choose from {known}.") from None
