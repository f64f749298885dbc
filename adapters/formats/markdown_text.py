"""Putting users' and models' text into Markdown, with its code whole and nothing in it live."""

import re
from collections.abc import Iterator

from moothall.adapters.formats.printable import UNPRINTABLE

# A code span is kept only where every reader takes it for one: a table cuts it at a bar, and a
# bare link swallows its opening mark. Any other backtick is escaped, so none can pair with it.
_SPAN = r"(?<!\S)[(*_\"']{0,4}(?P<marks>`{1,3}+)[^`|]{1,500}+(?P=marks)(?!`)"
# HTML, entities, links, images and fences; a backslash, which would undo the escape of any of them.
_ACTIVE = re.compile(rf"(?P<code>{_SPAN})|[\\<\[`]|&(?=#?\w{{1,40}};)|~(?=~~)")
_BLOCK_START = re.compile(r"^(\d*)([#>~=|+*.)_-])")
_FENCE = re.compile(r"([ \t]*+)(`{3,}+|~{3,}+)[^`]*")
# A heading at one of our levels, in a quotation or a list too.
_HEADING = re.compile(
    r"\A(?P<before>(?:[ \t>]|[-+*][ \t]|\d{1,9}[.)][ \t])*+)(?P<marks>#{1,4})(?![^ \t])"
)
_UNDERLINE = re.compile(r"\A([ \t>]*+)(?=(?:=++|-++)\Z)")
_LIST_ITEM = re.compile(r"[ \t]*+(?:[-+*]|\d{1,9}[.)])(?![^ \t])")
_OUR_LEVELS = 4  # of headings
_MOST_INDENTED = 3  # further in, a fence may be read as prose


def inline(text: str) -> str:
    """On one line, and unable to open a block of its own."""
    line = _escaped(_printable(" ".join(text.split())))
    return line if line.startswith("\\") else _BLOCK_START.sub(r"\1\\\2", line)


def quote(text: str) -> str:
    """Lists, emphasis and code survive, but nothing in it can reach outside the quotation."""
    return "\n".join(f"> {line}" if line else ">" for line in _lines(text))


def bullet(text: str) -> str:
    if "\n" not in text.strip():
        return f"- {inline(text)}"
    # The mark has a line to itself, so that the item's first words cannot change what it is.
    return "\n".join(["-", *(f"  {line}" if line else "" for line in _lines(text))])


def code_block(text: str, language: str = "") -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{_printable(text)}\n{fence}"


def unchanged(text: str) -> str:
    """As it is, if nothing in it is live or could pass for a section. Otherwise as code."""
    return text if "\n".join(_lines(text)) == text else code_block(text, "markdown")


def _printable(text: str) -> str:
    return UNPRINTABLE.sub("\ufffd", re.sub(r"\r\n?", "\n", text))


def _escaped(line: str) -> str:
    return _ACTIVE.sub(lambda found: found["code"] or f"\\{found[0]}", line)


def _lines(text: str) -> Iterator[str]:
    """Fenced code is written out in a form that no reader can take for anything else."""
    lines = iter(_printable(text).strip().split("\n"))
    after_words = in_list = False
    for line in lines:
        if opening := _FENCE.fullmatch(line):
            yield from _fenced(opening, lines)
            continue
        in_list = in_list or bool(_LIST_ITEM.match(line))
        written = _escaped(line.rstrip())
        is_code = line.startswith("    ") and not in_list
        yield written if is_code else _below_our_headings(written, after_words)
        after_words = bool(written)


def _below_our_headings(line: str, after_words: bool) -> str:
    """A heading is put at a deeper level, and an underline that would make one becomes text."""
    if found := _HEADING.match(line):
        level = min(len(found["marks"]) + _OUR_LEVELS, 6)
        return found["before"] + "#" * level + line[found.end() :]
    return _UNDERLINE.sub(r"\1\\", line) if after_words else line


def _fenced(opening: re.Match[str], lines: Iterator[str]) -> Iterator[str]:
    """Takes the block's lines, up to its closing fence or the end of the text."""
    indent, marks = opening[1], opening[2]
    code = []
    for line in lines:
        bare = line.strip()
        if bare.startswith(marks) and not bare.strip(marks[0]):
            break
        code.append(line.removeprefix(indent))
    runs = (len(line.lstrip()) - len(line.lstrip().lstrip(marks[0])) for line in code)
    fence = marks[0] * max(len(marks), max(runs, default=0) + 1)
    margin = indent if len(indent) <= _MOST_INDENTED and "\t" not in indent else ""
    yield margin + fence + opening[0][opening.end(2) :]
    yield from (margin + line if line else "" for line in code)
    yield margin + fence
