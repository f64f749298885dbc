"""Reading `.env`, and checking our own lines in it: its library skips one that it cannot parse."""

import re
from collections.abc import Collection, Iterator
from io import StringIO
from pathlib import Path

from dotenv import dotenv_values
from dotenv.parser import Binding, parse_stream

from moothall.adapters.files import read_text
from moothall.domain.errors import InvalidInput

_MOST_CHARS = 1_000_000
_NAME = re.compile(r"""\s*(?:(?:export|setx?)\s+|\$env:)?['"]?([\w.-]+)""", re.IGNORECASE)


def read_env(path: Path, variables: Collection[str] = ()) -> dict[str, str | None]:
    """The values that are set. Raises InvalidInput if a line fails to set one of `variables`."""
    text = read_text(path, _MOST_CHARS) if path.is_file() or path.is_fifo() else ""
    lost = [line for binding in parse_stream(StringIO(text)) for line in _lost_lines(binding)]
    for number, name in lost:
        if name in variables:  # the line is not quoted, since it may hold a key
            raise InvalidInput(
                f"{path}, line {number}: {name} cannot be read. Write {name}=VALUE, and close "
                "any quote on this line or above it."
            )
    return {name: value for name, value in dotenv_values(stream=StringIO(text)).items() if value}


def _lost_lines(binding: Binding) -> Iterator[tuple[int, str]]:
    """The number and name of each line that looks like a setting and was not read as one."""
    lines = enumerate(binding.original.string.split("\n"), binding.original.line)
    written = [(number, line) for number, line in lines if line.strip()]
    # An unclosed quote takes the lines below with it; a closed one holds them as its value.
    for number, line in written if binding.error else written[:1]:
        if (name := _NAME.match(line)) and name[1] != binding.key:
            yield number, name[1].upper()
