"""Telling a seat what fields its reply must have, since not every server obeys a schema."""

from collections.abc import Sequence

from moothall.domain.parsing.reply_schemas import Part


def format_lines(parts: Sequence[Part]) -> list[str]:
    """Fields that differ only in name, as a review's verdicts do, are described together."""
    if len(parts) > 1 and all(part.fields and part.fields == parts[0].fields for part in parts):
        return _lines(parts[0], f'"{parts[0].name}" to "{parts[-1].name}", each')
    return [line for part in parts for line in _lines(part, f'"{part.name}"')]


def _lines(part: Part, name: str) -> list[str]:
    kind = "object" if part.fields else "number" if part.is_number else "text"
    line = f"- {name} ({f'list of {kind}s' if part.is_list else kind}): {part.hint}"
    return [line, *(f"  {inner}" for inner in format_lines(part.fields))]
