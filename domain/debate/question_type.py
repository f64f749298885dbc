"""Whether yes or no answers a debate's question."""

from moothall.domain.debate.state import Debate


def is_open(debate: Debate) -> bool:
    """An unsettled question is what more than half of the voters took it for, or as guessed."""
    brief, voters = debate.opened.brief, debate.protocol.voters
    if brief.unsettled:
        said = {(turn.event.seat, turn.event.takes_question_as) for turn in debate.turns}
        for answer in ("yes_no", "open"):
            if 2 * sum((seat, answer) in said for seat in voters) > len(voters):
                return answer == "open"
    return brief.question == "open"
