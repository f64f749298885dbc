"""How rules 2 word a record: Markdown and code stay whole, and nothing is added to fill a list."""

import re

from moothall.domain.decision.record import Piece, Quoter
from moothall.domain.parsing.loose_json import mended
from moothall.domain.parsing.plain_pick import MAX_ITEMS
from moothall.domain.parsing.record_fields import SIZES, flaw_in, is_placeholder
from moothall.domain.parsing.reply_schemas import Fields, read_fields
from moothall.domain.protocols.definition import Form
from moothall.domain.texts import distinct
from moothall.domain.voting.tally import Tally

_CODE = re.compile(r"(```.*?```|`[^`\n]+`)", re.DOTALL)


def _flaw_outside_code(text: str) -> str | None:
    """Code may well repeat a letter or a word many times."""
    return flaw_in(_CODE.sub("code", text))


class WholeQuoter(Quoter):
    flaw_in = staticmethod(_flaw_outside_code)

    @staticmethod
    def normalise(fields: Fields) -> Fields:
        """A list loses its repeats and its placeholders, such as "None"."""
        tidy = {}
        for name, size in SIZES.items():
            items = [item.strip() for item in fields.get(name, [])]
            if size.items == 1:
                items = ["\n\n".join(items)]
            if name != "summary":
                items = [item for item in items if not is_placeholder(item)]
            tidy[name] = distinct(items, str)[:MAX_ITEMS]
        return tidy

    @staticmethod
    def failed_check(record: Fields) -> str | None:
        if not record["summary"]:
            return "it has no `summary`"
        flaws = (
            (name, _flaw_outside_code(item)) for name, items in record.items() for item in items
        )
        return next((f"an entry in `{name}` {flaw}" for name, flaw in flaws if flaw), None)

    def named(self, words: str) -> str:
        pieces = _CODE.split(words)
        pieces[::2] = map(super().named, pieces[::2])
        return "".join(pieces)

    def fit(self, words: str, chars: int) -> str:
        return words.strip()

    def fill(self, chosen: dict[str, list[Piece]], tally: Tally) -> None:
        pass

    def read_fields(self, form: Form, said: str) -> Fields | None:
        return read_fields(form, mended(said))
