"""The form for a new debate: the models that it offers, and the command that it amounts to."""

from base64 import b64encode
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from moothall.adapters.formats.intents import INTENTS
from moothall.adapters.web.forms import Form
from moothall.adapters.web.routing import Visit
from moothall.adapters.web.seat_form import seating_from
from moothall.application.messages.agents import ListAgents
from moothall.application.messages.commands import Ask, OpenDebate
from moothall.application.messages.fields import parse
from moothall.application.messages.overview import GetDefaultModel
from moothall.application.messages.views import DebateView
from moothall.domain.debate.seats import is_human
from moothall.domain.errors import InvalidInput
from moothall.domain.values import OFFLINE

_LIMITS = ("max_chars", "max_turns", "max_tokens", "max_seconds", "max_cost")
_STAND_IN = "To be written."


class ModelChoices(NamedTuple):
    agents: list[str]
    names: list[str]
    """The agents and models on offer, the likeliest first."""
    confined: dict[str, str]
    """The workspace of each agent that is not shared."""

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return [
            (name, f"{name} ({self.confined[name]})" if name in self.confined else name)
            for name in self.names
        ]

    def likeliest_in(self, workspace: str | None) -> str:
        """With None the caller has only one workspace to write in, so any on offer will do."""
        return next(
            name for name in self.names if workspace in (None, self.confined.get(name, workspace))
        )


def model_choices(visit: Visit) -> ModelChoices:
    every = visit.query(ListAgents()).agents
    usable = [a for a in every if not a.workspace or visit.caller.may(OpenDebate, a.workspace)]
    agents = [agent.name for agent in sorted(usable, key=lambda agent: bool(agent.workspace))]
    confined = {agent.name: agent.workspace for agent in usable if agent.workspace}
    configured = [] if (default := visit.query(GetDefaultModel())) == OFFLINE else [default]
    return ModelChoices(agents, [*configured, *agents, OFFLINE], confined)


class Attachment(NamedTuple):
    name: str
    data: str
    """In base64. A browser empties a file field, so a form that comes back carries them itself."""


@dataclass
class DebateForm:
    form: Form
    models: ModelChoices
    earlier: DebateView | None = None
    """The debate that it follows."""

    @property
    def wanted(self) -> str:
        """An intent's name, or else a protocol's. Home's buttons send it as `draft`."""
        form = self.form
        named = form.text("protocol") or (form["draft"] if form["draft"] in INTENTS else None)
        if named in (None, INTENTS["decide"].protocol):
            return "choose" if form.lines("options") else "decide"
        return named

    @property
    def workspace(self) -> str | None:
        return self.earlier.workspace if self.earlier else self.form.text("workspace")

    @cached_property
    def files(self) -> list[Attachment]:
        kept = (each.partition(":") for each in self.form.all("kept"))
        return [
            *(Attachment(name, data) for data, _, name in kept),
            *(
                Attachment(name, b64encode(data).decode())
                for name, data in self.form.files("files")
            ),
        ]

    def command(self) -> OpenDebate:
        command, intent = self._command(self.form["topic"]), INTENTS.get(self.wanted)
        if intent and intent.needs_options and len(command.options) < 2:
            raise InvalidInput("There is nothing to choose from; give two options.").about(
                "options"
            )
        return command

    def provisional_command(self) -> OpenDebate:
        """For an estimate, which is shown before the question is written."""
        return self._command(self.form.text("topic") or _STAND_IN)

    def _command(self, topic: str) -> OpenDebate:
        form, intent = self.form, INTENTS.get(self.wanted)
        model = form.text("model") or self.models.likeliest_in(self.workspace)
        protocol = intent.protocol if intent else self.wanted
        seating = seating_from(form, protocol, model, self.models.agents)
        people_alone = all(map(is_human, seating.seats.values()))
        by_hand = people_alone and seating.plan.by_hand
        context, chosen = form.text("context"), INTENTS.get(form["protocol"])
        return parse(
            OpenDebate if people_alone else Ask,
            topic=topic,
            question=chosen.question_type(topic) if chosen and not form.lines("options") else None,
            workspace=self.workspace,
            follows=self.earlier and self.earlier.stream,
            options=form.lines("options"),
            context=context and [context],
            files=[file._asdict() for file in self.files],
            language=form.text("language"),
            protocol=seating.plan.protocol,
            roles={"members": seating.members},
            seats={} if by_hand else seating.seats,
            **{"max_rounds" if by_hand else "rounds": form.number("rounds")},
            **{limit: form.number(limit) for limit in _LIMITS},
        )
