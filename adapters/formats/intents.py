"""What a person may want from a debate, and the protocol that gives it."""

from typing import NamedTuple


class Intent(NamedTuple):
    name: str
    label: str
    about: str
    protocol: str
    needs_options: bool = False
    needs_context: bool = False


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
