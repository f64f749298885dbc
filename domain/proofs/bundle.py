"""The format of an evidence bundle, and reading an untrusted one."""

import json
from collections.abc import Sequence
from typing import Annotated, Any, Final, Literal

from pydantic import Field, ValidationError

from moothall.domain.errors import Damaged
from moothall.domain.events import Event
from moothall.domain.events.envelope import Envelope, digest
from moothall.domain.texts import clean, shorten
from moothall.domain.values import Value

FORMAT: Final = "moothall-bundle/1"
TIMESTAMPED: Final = "moothall-bundle/2"
"""A bundle with no timestamp keeps the first format, which every verifier reads."""
MAX_TOKEN_BYTES = 100_000
MAX_BUNDLE_BYTES = 64_000_000
MAX_MARKS = 4_000_000
"""The most `[`, `{` and `,` allowed, which bounds what parsing can build before it starts."""
_MAX_KEYS = 16

_Hex = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
_Note = Annotated[str, Field(max_length=10_000)]


class ProvenEvent(Value):
    leaf: int
    stored: str
    proof: list[_Hex] = Field(fail_fast=True)


class SaltedText(Value):
    commitment: _Hex
    salt: _Hex
    body: str


class Timestamp(Value):
    """Proves that an event was in a stamped checkpoint, and so that all before it existed."""

    seq: int
    proof: list[_Hex] = Field(fail_fast=True)
    checkpoint: _Note
    token: str = Field(max_length=2 * MAX_TOKEN_BYTES)


class Bundle(Value):
    format: Literal["moothall-bundle/1", "moothall-bundle/2"]
    key: _Note
    checkpoint: _Note
    statement: _Note
    events: list[ProvenEvent] = Field(min_length=1, fail_fast=True)
    texts: list[SaltedText] = Field(fail_fast=True)
    withheld: list[_Hex] = Field(fail_fast=True)
    timestamps: list[Timestamp] = Field([], fail_fast=True, exclude_if=lambda held: not held)


def statement(
    last: Envelope[Event],
    checkpoint: str,
    withheld: Sequence[str],
    timestamps: Sequence[Timestamp] = (),
) -> str:
    """The text to sign. Its second line is not a number, so it cannot pass for a checkpoint."""
    left_out = "".join(f"{commitment}\n" for commitment in withheld)
    tokens = "".join(f"{each.seq} {each.token}\n" for each in timestamps)
    return (
        f"moothall bundle statement v1\nstream {last.stream}\nlength {last.seq}\n"
        f"head {last.hash}\ncheckpoint {digest(checkpoint.encode())}\n"
        f"withheld {digest(left_out.encode())}\n"
    ) + (f"timestamps {digest(tokens.encode())}\n" if timestamps else "")


def over_limit(data: bytes) -> str | None:
    """A message naming the size limit that these bytes exceed, or None."""
    if len(data) > MAX_BUNDLE_BYTES:
        return f"The bundle is over the limit of {MAX_BUNDLE_BYTES:,} bytes."
    if sum(map(data.count, b"[{,")) > MAX_MARKS:
        return f"The bundle is over the limit of {MAX_MARKS:,} commas and opening brackets."
    return None


def read_bundle(data: bytes) -> Bundle:
    if problem := over_limit(data):
        raise Damaged(problem)
    try:
        document = json.loads(data.decode("utf-8-sig"), object_pairs_hook=_object)
        bundle = Bundle.model_validate(document, strict=True)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        place = shorten(clean(".".join(map(str, first["loc"]))), 80) or "the top level"
        fault = {"missing": "is missing", "extra_forbidden": "is not a known key"}
        problem = fault.get(first["type"], "has the wrong form")
        raise Damaged(f"The file is not a {FORMAT} bundle: {place} {problem}.") from None
    except RecursionError:
        raise Damaged("The file is nested too deeply: a bundle has four levels.") from None
    except ValueError:
        raise Damaged("The bundle is not complete, valid JSON in UTF-8.") from None
    stamped = bundle.format == TIMESTAMPED
    if not stamped == bool(bundle.timestamps) == ("timestamps" in document):
        raise Damaged(f"A bundle has `timestamps` if, and only if, its format is {TIMESTAMPED}.")
    return bundle


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuse duplicate keys: parsers disagree on which counts, so readers' text could differ."""
    if len(pairs) > _MAX_KEYS or len(found := dict(pairs)) < len(pairs):
        raise Damaged("An object in the bundle repeats a key, or has too many.")
    return found
