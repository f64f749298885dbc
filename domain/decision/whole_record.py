"""How rules 2 word a record: Markdown and code stay whole, and nothing is added to fill a list."""

import re

from moothall.domain.decision.record import Piece, Quoter
from moothall.domain.parsing.plain_pick import MAX_ITEMS
from moothall.domain.parsing.record_fields import SIZES, Size, flaw_in, is_placeholder
from moothall.domain.parsing.reply_parts import read_parts
from moothall.domain.parsing.reply_schemas import Fields
from moothall.domain.protocols.definition import Form
from moothall.domain.texts import distinct
from moothall.domain.voting.tally import Tally

_CODE = re.compile(r"(```.*?```|`[^`\n]+`)", re.DOTALL)
_ADDED = ("full_answer", "alternatives", "open_questions")
_ONE_TEXT = ("summary", "rationale", "stop_go_criteria", "full_answer")
_A_FEW = Size(5, 0)


def _flaw_outside_code(text: str) -> str | None:
    """Code may well repeat a letter or a word many times."""
    return flaw_in(_CODE.sub("code", text))


class WholeQuoter(Quoter):
    flaw_in = staticmethod(_flaw_outside_code)

    @staticmethod
    def normalise(fields: Fields) -> Fields:
        """A list loses its repeats and its placeholders, such as "None"."""
        tidy = {}
        for name in (*SIZES, *_ADDED):
            items = [item.strip() for item in fields.get(name, [])]
            if name in _ONE_TEXT:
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
        """Add what only rules 2 record. Nothing is added to fill a list."""
        asked = self.choose(self.draw("open_questions", list(tally.voters)), _A_FEW)
        chosen["open_questions"] = asked
        chosen["risks"] = [risk for risk in chosen["risks"] if risk not in asked]
        lost = self.choose(self.draw("recommendation", _outvoted(tally)), _A_FEW)
        chosen["alternatives"] = [Piece(f"Outvoted: {words}", source) for words, source in lost]

    def read_fields(self, form: Form, said: str) -> Fields | None:
        return read_parts(form, said)


def _outvoted(tally: Tally) -> list[str]:
    """The seats whose proposal was for what lost, whether or not they kept to it."""
    if tally.agreeing is None:
        return []
    return [ballot.seat for ballot in tally.ballots if not tally.agrees(tally.first(ballot))]
