"""The RACI protocol: one seat proposes, some advise, one decides, and others are informed."""

from collections.abc import Sequence

from moothall.domain.errors import InvalidInput
from moothall.domain.protocols.definition import Form, Phase, Protocol, Seat

MAX_CONSULTED, MAX_INFORMED = 5, 3


def raci(
    responsible: str, accountable: str, consulted: Sequence[str], informed: Sequence[str]
) -> Protocol[str]:
    _check(responsible, accountable, consulted, informed)
    duties = [
        (responsible, "You would do the work."),
        (accountable, "The decision is yours, and you answer for it."),
        *((name, "You know this field, and advise; you do not decide.") for name in consulted),
        *((name, "The decision affects you, but is not yours to make.") for name in informed),
    ]
    seats: dict[str, Seat[str]] = {}
    for name, duty in duties:
        seats.setdefault(
            name.casefold(), Seat[str](name=name, brief=duty, votes=name == accountable)
        )

    def phase(name: str, speaker: str, task: str, **rest: object) -> Phase[str]:
        seat = seats[speaker.casefold()].name
        return Phase[str].model_validate({"name": name, "seats": (seat,), "task": task, **rest})

    rebuttal = phase("rebuttal", responsible, "Answer the advice: what you change, and what not.")
    verdict = (
        "Decide. Begin with GO, NO-GO or CONDITIONAL, then give your reasons and conditions. GO "
        "says yes to what the question asks about, and NO-GO says no to it, whatever was proposed."
    )
    observe = "Say briefly what the decision means for you. Do not reopen it."
    return Protocol[str](
        name="raci",
        verdict="majority",
        charter="You take part in a decision with clear duties. Keep to yours, be concrete and "
        "brief, invent no facts, and answer in the language of the question.",
        seats=tuple(seats.values()),
        phases=(
            phase("proposal", responsible, "Propose what to do, how and by when."),
            *(
                phase("advice", name, "Advise on the proposal from your field.")
                for name in consulted
            ),
            *([rebuttal] if consulted else []),
            phase("verdict", accountable, verdict, form=Form.SYNTHESIS),
            *(phase("observation", n, observe, stage="closing", quorum="none") for n in informed),
        ),
    )


def _check(
    responsible: str, accountable: str, consulted: Sequence[str], informed: Sequence[str]
) -> None:
    deciders = {responsible.casefold(), accountable.casefold()}
    advisers, told = ({name.casefold() for name in names} for names in (consulted, informed))
    if len(deciders) == 1:
        raise InvalidInput("The responsible and the accountable role must differ.")
    if len(consulted) > MAX_CONSULTED or len(informed) > MAX_INFORMED:
        raise InvalidInput(
            f"At most {MAX_CONSULTED} roles are consulted and {MAX_INFORMED} informed."
        )
    if len(advisers) < len(consulted) or len(told) < len(informed):
        raise InvalidInput("A role is consulted, or informed, only once.")
    if told & (deciders | advisers):
        raise InvalidInput("An informed role may have no other part in the decision.")
