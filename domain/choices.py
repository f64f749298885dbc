"""What a ballot can choose, and what a debate can come to. A value's type says which kind it is."""

from collections.abc import Sequence
from enum import StrEnum

from pydantic import GetCoreSchemaHandler
from pydantic_core import CoreSchema, core_schema

from moothall.domain.errors import Damaged
from moothall.domain.values import Value

NO_OPTION = "none of these"


class Vote(StrEnum):
    """A vote on a motion. Among options only OPPOSE is cast, and it means none of them."""

    SUPPORT = "support"
    CONDITIONAL = "conditional"
    OPPOSE = "oppose"


class Option(int):
    """One of the debate's options, by index, because its words are an erasable text."""

    @classmethod
    def __get_pydantic_core_schema__(cls, _: type, __: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_after_validator_function(cls, core_schema.int_schema(ge=0))


class Answer(Value):
    """One of the distinct short answers that the seats gave, by index."""

    answer: int


class Ranking(Value):
    """Other seats' answers, the best first. Any that is left out comes last."""

    ranking: tuple[str, ...]


class Verdicts(Value):
    """On a review's findings, by their numbers. One that is in neither list got no verdict."""

    confirms: tuple[int, ...]
    rejects: tuple[int, ...]


class Outcome(StrEnum):
    """The result of a vote on a motion."""

    GO = "go"
    ITERATE = "iterate"
    STOP = "stop"
    ANSWERED = "answered"
    """The seats adopted an answer that one of them wrote, which may well be a refusal."""


Choice = Vote | Option | Answer | Ranking | Verdicts
Result = Outcome | Option

_MATCHING_VOTE = {
    Outcome.GO: Vote.SUPPORT,
    Outcome.ITERATE: Vote.CONDITIONAL,
    Outcome.STOP: Vote.OPPOSE,
    Outcome.ANSWERED: Vote.SUPPORT,
}


def matching(result: Result) -> Choice:
    """The choice that agrees with this result."""
    return _MATCHING_VOTE[result] if isinstance(result, Outcome) else result


def choice_names(options: Sequence[str]) -> list[str]:
    """What a voter is told to choose from. `options` is empty for a vote on a motion."""
    return [*options, NO_OPTION] if options else [vote.value for vote in Vote]


def name_of(choice: Choice | Result, options: Sequence[str], answers: Sequence[str] = ()) -> str:
    """A choice or result in words. `options` is empty for a vote on a motion."""
    match choice:
        case Option():
            return _named(options, choice)
        case Answer():
            return _named(answers, choice.answer)
        case Ranking():
            return " > ".join(choice.ranking)
        case Verdicts():
            lists = ((verb, ", ".join(map(str, numbers))) for verb, numbers in choice if numbers)
            return "; ".join(map(" ".join, lists))
    return NO_OPTION if options and choice is Vote.OPPOSE else choice.value


def _named(names: Sequence[str], index: int) -> str:
    if not 0 <= index < len(names):
        raise Damaged("A ballot names an option that was not offered; run `moothall replay`.")
    return names[index]
