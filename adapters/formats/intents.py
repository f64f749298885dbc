"""What a person may want from a debate, and the protocol that gives it."""

from typing import NamedTuple

from moothall.domain.events.fields import QuestionType
from moothall.domain.parsing.question import is_statement


class Intent(NamedTuple):
    name: str
    label: str
    about: str
    protocol: str
    needs_options: bool = False
    needs_context: bool = False

    def question_type(self, topic: str) -> QuestionType | None:
        """A proposal that is to be decided gets go or stop. The seats judge any question."""
        return "yes_no" if self.name == "decide" and is_statement(topic) else None


INTENTS = {
    intent.name: intent
    for intent in (
        Intent("decide", "Decide", "Go, iterate or stop on a proposal.", "council"),
        Intent("choose", "Choose", "The best of your options.", "council", needs_options=True),
        Intent("answer", "Answer", "Several answers to an open question, ranked.", "answer"),
        Intent(
            "review", "Review", "Findings on a change or a document.", "review", needs_context=True
        ),
    )
}
