"""Reading a rendered form's fields, and marking one of them as refused.

Working from the page itself means that a refusal uses the very label that is on the screen, and
that no template has to pass errors to its fields.
"""

from dataclasses import dataclass
from html.parser import HTMLParser
from itertools import accumulate
from urllib.parse import urlsplit

from markupsafe import Markup

_NOTE_ID = "refusal"


@dataclass
class _Tag:
    name: str
    attributes: dict[str, str]
    start: int
    end: int

    def written_with(self, changes: dict[str, str]) -> str:
        pairs = {**self.attributes, **changes}.items()
        written = "".join(Markup(' {}="{}"').format(name, value) for name, value in pairs)
        return f"<{self.name}{written}>"


@dataclass
class Field:
    """A labelled control, or a set of radio buttons under its legend."""

    name: str
    label: str
    value: str
    tag: _Tag
    folds: list[_Tag]
    """The `<details>` that it is in."""


def fields_in(page: str, path: str) -> list[Field]:
    """The fields of the page's forms that are sent to the path."""
    reader = _Reader(page)
    reader.feed(page)
    return [
        field for actions, fields in reader.forms if _action(path) in actions for field in fields
    ]


def marked(page: str, field: Field, message: Markup) -> str:
    """The page with the field invalid, focused and in view, and the message beside it."""
    tag = field.tag
    described = f"{_NOTE_ID} {tag.attributes.get('aria-describedby', '')}".strip()
    control = tag.written_with(
        {"aria-invalid": "true", "aria-describedby": described, "autofocus": ""}
    )
    note = f'<p class="hint bad" id="{_NOTE_ID}">{message}</p>'
    edits = [(fold, fold.written_with({"open": ""})) for fold in field.folds]
    edits.append((tag, control + note if tag.name == "fieldset" else note + control))
    for old, new in reversed(edits):
        page = page[: old.start] + new + page[old.end :]
    return page


def _action(url: str) -> str:
    """Only the last segment, since a debate's path may hold either of its ids."""
    return urlsplit(url).path.rpartition("/")[2]


class _Reader(HTMLParser):
    """A label must come before its control, as `ui.field` puts it."""

    def __init__(self, page: str) -> None:
        super().__init__()
        self.forms: list[tuple[set[str], list[Field]]] = []
        self._line_starts = [0, *accumulate(len(line) + 1 for line in page.split("\n"))]
        self._folds: list[_Tag] = []
        self._group: _Tag | None = None
        self._labels: dict[str, str] = {}
        """By the control's id. The latest legend is under `legend`."""
        self._reading: str | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        line, column = self.getpos()
        start = self._line_starts[line - 1] + column
        given = {name: value or "" for name, value in attrs}
        found = _Tag(tag, given, start, start + len(self.get_starttag_text() or ""))
        match tag:
            case "form":
                self.forms.append(({_action(given.get("action", ""))}, []))
            case "button" if "formaction" in given:
                self.forms[-1][0].add(_action(given["formaction"]))
            case "details":
                self._folds.append(found)
            case "fieldset":
                self._group, self._labels["legend"] = found, ""
            case "label" | "legend" if "for" in given or tag == "legend":
                self._reading = given.get("for", tag)
                self._labels[self._reading] = ""
            case "input" | "select" | "textarea" if self.forms and "name" in given:
                self._add(found)

    def handle_endtag(self, tag: str) -> None:
        if tag in ("label", "legend"):
            self._reading = None
        elif tag == "details":
            self._folds.pop()
        elif tag == "fieldset":
            self._group = None

    def handle_data(self, data: str) -> None:
        if self._reading:
            self._labels[self._reading] += data

    def _add(self, control: _Tag) -> None:
        given, tag = control.attributes, control
        label = self._labels.get(given.get("id", "")) or given.get("aria-label")
        value = given.get("value", "")
        if given.get("type") == "radio" and self._group:
            tag, label, value = self._group, self._labels["legend"], ""
        if label:
            label = " ".join(label.split()).removesuffix(" (optional)")
            folds = [fold for fold in self._folds if fold.start < tag.start]
            self.forms[-1][1].append(Field(given["name"], label, value, tag, folds))
