"""What the next question is asked with, besides its words."""

from dataclasses import dataclass, replace
from typing import Any, Self

from moothall.adapters.formats.intents import INTENTS, Intent
from moothall.adapters.formats.phrases import DOT, cost_words, counted
from moothall.application.messages.context import ContextDocument
from moothall.application.messages.estimate import Estimate
from moothall.domain.values import DEFAULT_WORKSPACE, OFFLINE


@dataclass(frozen=True)
class Setup:
    intent: Intent = INTENTS["decide"]
    options: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    documents: tuple[ContextDocument, ...] = ()
    """What the paths held when they were named."""
    follows: str | None = None
    workspace: str = DEFAULT_WORKSPACE

    @property
    def lacks(self) -> str | None:
        """What the intent needs and has not been given."""
        if self.intent.needs_options and not self.options:
            return "options"
        return "files" if self.intent.needs_context and not self.documents else None

    def with_next_intent(self) -> Self:
        intents = list(INTENTS.values())
        return replace(self, intent=intents[(intents.index(self.intent) + 1) % len(intents)])

    def fields(self) -> dict[str, Any]:
        """Of `Ask`. A follow-up is always in the earlier debate's workspace."""
        return {
            "protocol": self.intent.protocol,
            "options": self.options if self.intent.needs_options else (),
            "context": self.documents,
            "follows": self.follows,
            "workspace": None if self.follows else self.workspace,
        }

    @property
    def summary(self) -> str:
        parts = [f"Follows {self.follows}"] if self.follows else []
        if self.intent.needs_options and self.options:
            parts.append(counted(len(self.options), "option"))
        if self.documents:
            parts.append(f"{counted(len(self.documents), 'file')}: {', '.join(self.paths)}")
        return DOT.join(parts)


def estimate_words(estimate: Estimate) -> str:
    if all(each.model == OFFLINE for each in estimate.models):
        return "no cost"
    calls = "up to " * (estimate.fewest_calls < estimate.calls) + counted(estimate.calls, "call")
    if (cost := cost_words(estimate)) is None:
        return f"{calls}, price unknown"
    return f"{calls}, {'' if estimate.cost is None else 'about '}{cost}"
