"""Checking our own lines in `.env`, whose library skips a line that it cannot parse."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from dotenv.parser import Binding, parse_stream

from moothall.adapters.files import ENCODING
from moothall.domain.errors import InvalidInput

_NAME = re.compile(r"""\s*(?:(?:export|setx?)\s+|\$env:)?['"]?([\w.-]+)""", re.IGNORECASE)


def require_readable(path: Path, variables: Collection[str]) -> None:
    """Raises InvalidInput if a line names one of the upper-case `variables` and does not set it."""
    if not path.is_file():
        return
    with path.open(encoding=ENCODING) as file:
        lost = [line for binding in parse_stream(file) for line in _lost_lines(binding)]
    for number, name in lost:
        if name in variables:  # the line is not quoted, since it may hold a key
            raise InvalidInput(
                f"{path}, line {number}: {name} cannot be read. Write {name}=VALUE, and close "
                "any quote on this line or above it."
            )


def _lost_lines(binding: Binding) -> Iterator[tuple[int, str]]:
    """The number and name of each line that looks like a setting and was not read as one."""
    lines = enumerate(binding.original.string.split("\n"), binding.original.line)
    written = [(number, line) for number, line in lines if line.strip()]
    # An unclosed quote takes the lines below with it; a closed one holds them as its value.
    for number, line in written if binding.error else written[:1]:
        if (name := _NAME.match(line)) and name[1] != binding.key:
            yield number, name[1].upper()
