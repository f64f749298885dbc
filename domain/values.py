"""The base of every frozen value, and the limits on what comes in."""

from pydantic import BaseModel, ConfigDict, ValidationError

MAX_TOPIC_CHARS = 12_000
MAX_TEXT_CHARS = 100_000
MAX_NAME_CHARS = 128
MAX_SEATS = 32
MAX_TURNS = 10_000
MAX_OPTIONS = 32
MAX_DOCUMENTS = 32

OFFLINE = "offline"
"""The model name of the built-in, rule-based provider."""


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


def is_from_newer_version(error: ValidationError) -> bool:
    """Whether a stored value failed only as one with a later version's new field or value would."""
    kinds = {each["type"] for each in error.errors()}
    return "missing" not in kinds and not kinds.isdisjoint(
        ("extra_forbidden", "enum", "literal_error")
    )
