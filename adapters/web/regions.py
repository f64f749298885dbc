"""The regions of a debate's page, each a list of blocks of HTML.

A block is known by its digest, so an open page is sent only what it lacks, and what has not changed
is left as the reader has it.
"""

import hashlib
from dataclasses import dataclass
from typing import Any, NamedTuple

from markupsafe import Markup

from moothall.adapters.web.forms import Form
from moothall.adapters.web.jinja import templates
from moothall.adapters.web.routing import Visit
from moothall.adapters.web.transcript import Page
from moothall.application.messages.overview import NextSteps
from moothall.application.messages.views import DebateView


class Block(NamedTuple):
    digest: str
    html: Markup


@dataclass(frozen=True)
class Regions:
    visit: Visit
    debate: DebateView
    next_steps: NextSteps
    page: Page
    once: str

    def blocks(self, refused: Form | None = None) -> dict[str, list[Block]]:
        """A refused form has the digest of the blank one, or the stream would replace it."""
        blank = self._html(Form())
        shown = self._html(refused) if refused else blank
        return {
            name: [
                Block(hashlib.blake2b(plain.encode(), digest_size=8).hexdigest(), html)
                for plain, html in zip(blank[name], shown[name], strict=True)
                if html.strip()
            ]
            for name in blank
        }

    def _html(self, form: Form) -> dict[str, list[Markup]]:
        def macros(template: str) -> Any:
            return templates.get_template(template).make_module({**vars(self), "form": form})

        parts, forms = macros("debate/regions.html"), macros("debate/forms.html")
        turn, oversight = macros("debate/turn.html"), macros("oversight/debate.html")
        transcript = []
        for heading, items in self.page.sections:
            transcript += [parts.phase(heading, items[0]), *map(parts.entry, items)]
        return {
            "heading": [parts.heading()],
            "lead": [oversight.holds(), parts.notices(), parts.decision(), parts.question()],
            "sign-off": [oversight.sign_off()],
            "hindsight": [forms.hindsight()],
            "transcript": [*(transcript or [parts.silence()]), parts.pager(self.page)],
            "now": [oversight.hidden_replies(), parts.now()],
            "forms": [
                forms.resume(),
                turn.speak(),
                forms.pick(),
                forms.close(),
                forms.interject(),
                oversight.give_seat(),
            ],
            "about": [parts.seats(), parts.facts()],
        }
