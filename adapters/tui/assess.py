"""The forms for a person's word on a decision: signing it off, and how it turned out."""

from typing import NamedTuple, get_args

from textual.widgets import Static

from moothall.adapters.formats.styled import safe
from moothall.adapters.tui.background_loop import BackgroundLoop
from moothall.adapters.tui.dialog import Choice, Dialog, DialogField
from moothall.application.messages.commands import RecordHindsight, SignOff
from moothall.application.messages.fields import parse
from moothall.domain.events import SignOffVerdict, Verdict


class Assessment(NamedTuple):
    heading: str
    about: str
    command: type[SignOff | RecordHindsight]
    verdicts: tuple[str, ...]


ASSESSMENTS = {
    "sign_off": Assessment(
        "Sign off", "Do you approve this decision?", SignOff, get_args(SignOffVerdict)
    ),
    "hindsight": Assessment(
        "Hindsight", "How did this decision turn out?", RecordHindsight, get_args(Verdict)
    ),
}


class AssessScreen(Dialog[None]):
    def __init__(self, background: BackgroundLoop, kind: Assessment, stream: str) -> None:
        self._background, self._kind, self._stream = background, kind, stream
        self._verdict = Choice("verdict", kind.verdicts, kind.verdicts[0])
        self._note = DialogField("note", hint="optional")
        signer = background.client.caller.shown_as
        about = Static(safe(f"{kind.about} It goes on record as said by {signer}."), classes="lead")
        super().__init__(kind.heading, "records it", [about, self._verdict, self._note])

    async def result(self) -> None:
        verdict, note = self._verdict.chosen, self._note.text.strip() or None
        await self._background.execute(
            parse(self._kind.command, id=self._stream, verdict=verdict, note=note)
        )
