"""The base of every frozen value, and the limits on what comes in."""

from pydantic import BaseModel, ConfigDict

MAX_TOPIC_CHARS = 12_000
MAX_TEXT_CHARS = 100_000
MAX_NAME_CHARS = 128
MAX_SEATS = 32
MAX_TURNS = 10_000
MAX_OPTIONS = 32
MAX_DOCUMENTS = 2_000
MAX_CONTEXT_BYTES = 10_000_000

OFFLINE = "offline"
"""The model name of the built-in, rule-based provider."""
DEFAULT_WORKSPACE = "default"
"""It always exists, and holds every debate that names no other."""
WHOLE_STORE = "all"
"""Said in place of a workspace's name, for every workspace and the store itself."""


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
