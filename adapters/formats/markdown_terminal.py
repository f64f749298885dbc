"""Rendering untrusted Markdown with Rich. Rich's own renderer drops HTML and hides link targets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from rich import box
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

from moothall.adapters.formats.hanging import Hanging
from moothall.adapters.formats.markdown_tokens import parse
from moothall.adapters.formats.printable import visible

BAR = "\u2502 "

_CODE = "yellow"
_STYLES = {"strong": "bold", "em": "italic", "s": "strike"}
_LEAST_COLUMN = 12  # with its padding


@dataclass(frozen=True)
class Prose:
    """Someone's words: rendered on a terminal, and as written anywhere else."""

    words: str
    style: str = ""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        # Without styles, rendering would only take the marks away.
        rendered = self._rendered if options.is_terminal else None
        yield rendered or Text(visible(self.words), self.style)

    @cached_property
    def _rendered(self) -> RenderableType | None:
        tokens = parse(visible(self.words), links=False)
        if not tokens:
            return None
        for token in tokens:  # a tree of emphasis could be thousands deep
            if token.children is not None:
                token.meta["text"], token.children = _inline(token.children, self.style), None
        return _blocks(SyntaxTreeNode(tokens))


def _inline(tokens: Sequence[Token], style: str) -> Text:
    text, styles = Text(style=style), list[str]()
    for token in tokens:
        if token.nesting > 0:
            styles.append(_STYLES[token.tag])
        if token.tag == "s":  # many terminals cannot strike out, and the words would then stand
            words = token.markup
        else:  # an entity may have become a control character
            words = "\n" if token.tag == "br" else visible(token.content)
        code = [_CODE] if token.tag == "code" else []
        text.append(words, " ".join([*dict.fromkeys(styles), *code]))
        if token.nesting < 0:
            styles.pop()
    return text


def _blocks(parent: SyntaxTreeNode) -> Group:
    parts: list[RenderableType] = []
    for node in parent.children:
        if parts and parent.type != "list_item":
            parts.append(Text())
        parts += _block(node)
    return Group(*parts)


def _block(node: SyntaxTreeNode) -> Iterator[RenderableType]:
    match node.type:
        case "paragraph":
            yield _text(node)
        case "heading":  # ours have no such mark
            words = _text(node)
            words.stylize("bold")
            yield Hanging("\u00a7 ", words)
        case "bullet_list" | "ordered_list":
            marks = [f"{item.info}. " if item.info else "\u2022 " for item in node.children]
            widest = max(map(len, marks))
            for mark, item in zip(marks, node.children, strict=True):
                yield Hanging(mark.rjust(widest), _blocks(item))
        case "blockquote":
            yield Hanging(BAR, _blocks(node), repeated=True)
        case "table":
            yield _Grid(
                [[*map(_text, row.children)] for part in node.children for row in part.children]
            )
        case "hr":
            yield Text("* * *", "dim")
        case _:
            if label := node.info.strip():
                yield Text(label, "dim")
            yield Hanging("  ", Text(node.content.removesuffix("\n"), _CODE))


def _text(node: SyntaxTreeNode) -> Text:
    text: Text = node.children[0].meta["text"]
    return text


@dataclass(frozen=True)
class _Grid:
    rows: list[list[Text]]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        head, *body = self.rows
        if len(head) * _LEAST_COLUMN > options.max_width:
            yield from (Hanging("\u2022 ", Text(" | ").join(row)) for row in self.rows)
            return
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, border_style="dim")
        for heading in head:
            table.add_column(heading, overflow="fold")
        for row in body:
            table.add_row(*row)
        yield table
