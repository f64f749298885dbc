"""The groups of options that `ask`, `open` and `resume` share, and the request fields they give."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from moothall.adapters.cli.arguments import STANDARD_INPUT
from moothall.adapters.cli.output.terminal import say
from moothall.adapters.formats.phrases import some_of
from moothall.adapters.formats.protocol_file import read_protocol
from moothall.application.messages.context import ContextDocument
from moothall.domain.errors import InvalidInput
from moothall.domain.protocols.definition import Protocol

Many = list[str] | None

_brief = partial(Option, rich_help_panel="The question")
_shape = partial(Option, rich_help_panel="The protocol")
_calls = partial(Option, rich_help_panel="Calling models")
_budget = partial(Option, rich_help_panel="Budgets")

_LISTED_ROLES = ("consulted", "informed")


def pairs(flag: str, values: Many) -> list[tuple[str, str]]:
    split = [value.partition("=") for value in values or ()]
    for name, equals, value in split:
        if not (name.strip() and value.strip()):
            raise InvalidInput(f"{flag} takes NAME=VALUE, not '{name}{equals}{value}'.")
    return [(name.strip(), value.strip()) for name, _, value in split]


def table(flag: str, given: list[tuple[str, str]]) -> dict[str, Any]:
    names = [name.casefold() for name, _ in given]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise InvalidInput(f"{flag} is given twice for '{repeated}'.")
    return dict(given)


@dataclass
class Brief:
    debate_id: Annotated[str | None, _brief("--id", help="A readable id; by default random.")] = (
        None
    )
    option: Annotated[Many, _brief(help="A choice to vote among. Give two or more.")] = None
    question_type: Annotated[
        str | None,
        _brief("--question", metavar="yes-no|open", help="By default the seats say which it is."),
    ] = None
    context: Annotated[
        list[Path] | None,
        _brief(
            metavar="PATH",
            readable=False,
            help="A text, PDF or Word file, a folder or a pattern to read; - for stdin.",
        ),
    ] = None
    follows: Annotated[str | None, _brief(metavar="ID", help="Show the seats its decision.")] = None
    supersedes: Annotated[
        str | None, _brief(metavar="ID", help="As --follows; this decision then replaces that.")
    ] = None
    tag: Annotated[Many, _brief(help="A word to find the decision by.")] = None
    anchor: Annotated[Many, _brief(help="A phrase that should find it above all.")] = None
    title: Annotated[str | None, _brief(help="By default drawn from the question.")] = None
    goal: Annotated[Many, _brief(help="By default drawn from the question.")] = None
    constraint: Annotated[Many, _brief(help="By default drawn from the question.")] = None
    kind: Annotated[str | None, _brief(help="product, engineering, hiring, growth, general.")] = (
        None
    )
    language: Annotated[str | None, _brief(help="The language that models write in.")] = None
    workspace: Annotated[
        str | None, _brief(metavar="NAME", help="By default the earlier debate's, or `default`.")
    ] = None

    def fields(self) -> dict[str, Any]:
        return {
            "id": self.debate_id,
            "options": self.option,
            "question": self.question_type and self.question_type.casefold().replace("-", "_"),
            "context": _documents(self.context) if self.context else (),
            "follows": self.follows,
            "supersedes": self.supersedes,
            "tags": self.tag,
            "anchors": self.anchor,
            "title": self.title,
            "goals": self.goal,
            "constraints": self.constraint,
            "kind": self.kind and self.kind.casefold(),
            "language": self.language,
            "workspace": self.workspace,
        }


def _documents(paths: list[Path]) -> list[ContextDocument]:
    from moothall.adapters.context.paths import read_context

    context = read_context(None if str(path) == STANDARD_INPUT else path for path in paths)
    for why in dict.fromkeys(context.left_out.values()):
        names = [name for name, reason in context.left_out.items() if reason == why]
        say(f"Left out, since {why}: {some_of(names)}", "yellow", stderr=True)
    return context.documents


@dataclass
class Shape:
    protocol: Annotated[
        str | None, _shape(metavar="NAME|FILE", help="See `moothall protocols`; or a TOML file.")
    ] = None
    rounds: Annotated[int | None, _shape(help="Replaces the protocol's number of rounds.")] = None
    quick: Annotated[bool, _shape("--quick", help="End if the blind round is unanimous.")] = False
    role: Annotated[
        Many,
        _shape(
            metavar="ROLE=NAME",
            help="Names the responsible, accountable, consulted, informed, questioner, advisor "
            "or chair.",
        ),
    ] = None
    member: Annotated[Many, _shape(help="A committee's member, or a debater.")] = None
    decision_type: Annotated[str | None, _shape(help="A committee's: go_nogo, vote, review.")] = (
        None
    )
    owner: Annotated[
        Many, _shape(metavar="SEAT=NAME", help="The one person or key that may speak in a seat.")
    ] = None
    max_turns: Annotated[int | None, _budget(help="The most turns in all.")] = None
    max_rounds: Annotated[int | None, _budget(help="The most rounds in all.")] = None
    max_chars: Annotated[int | None, _budget(help="The most characters in one turn.")] = None

    def fields(self) -> dict[str, Any]:
        given = [(role.casefold(), name) for role, name in pairs("--role", self.role)]
        roles = table("--role", [pair for pair in given if pair[0] not in _LISTED_ROLES])
        for listed in _LISTED_ROLES:
            roles[listed] = [name for role, name in given if role == listed] or None
        return {
            "protocol": self.protocol and protocol_given(self.protocol),
            "rounds": self.rounds,
            "quick": self.quick,
            "roles": {"members": self.member, "decision_type": self.decision_type} | roles,
            "owners": table("--owner", pairs("--owner", self.owner)),
            "max_turns": self.max_turns,
            "max_rounds": self.max_rounds,
            "max_chars": self.max_chars,
        }


def protocol_given(given: str) -> Protocol[str] | str:
    is_file = any(mark in given for mark in "./\\")
    return read_protocol(Path(given)) if is_file else given


@dataclass
class Budgets:
    max_tokens: Annotated[int | None, _budget(help="Tokens in and out, over all calls.")] = None
    max_seconds: Annotated[float | None, _budget(help="Running time; waiting is free.")] = None
    max_cost: Annotated[float | None, _budget(help="In the currency of the prices.")] = None
    price: Annotated[Many, _budget(metavar="MODEL=IN/OUT", help="For a million tokens.")] = None
    currency: Annotated[str | None, _budget(help="That of each --price, such as EUR.")] = None

    def fields(self) -> dict[str, Any]:
        if self.currency and not self.price:
            raise InvalidInput("--currency names the currency of --price, and converts nothing.")
        prices = {
            model: dict(zip(("input", "output"), rates.split("/", 1), strict=False))
            | {"currency": self.currency}
            for model, rates in table("--price", pairs("--price", self.price)).items()
        }
        limits = {name: value for name, value in vars(self).items() if name.startswith("max_")}
        return limits | {"prices": prices}


@dataclass
class Calls:
    model: Annotated[
        Many, _calls(help="PROVIDER:MODEL, an agent or offline. Several are dealt round the seats.")
    ] = None
    seat: Annotated[Many, _calls(metavar="SEAT=MODEL", help="A seat's own model, or human.")] = None
    timeout: Annotated[float | None, _calls(help="Seconds for a turn, retries included.")] = None
    attempts: Annotated[
        int | None, _calls(help="Calls for a turn, at most, even in an overload.")
    ] = None
    max_output_tokens: Annotated[int | None, _calls(help="The output limit of a reply.")] = None
    temperature: Annotated[float | None, _calls(help="Not sent unless set.")] = None
    context_window: Annotated[int | None, _calls(help="Fit prompts to this many tokens.")] = None
    effort: Annotated[str | None, _calls(help="Of reasoning: low, medium or high.")] = None

    def fields(self, *more_seats: tuple[str, str]) -> dict[str, Any]:
        settings = {k: v for k, v in vars(self).items() if k not in ("model", "seat")}
        settings["effort"] = self.effort and self.effort.casefold()
        seats = table("--seat", [*pairs("--seat", self.seat), *more_seats])
        return {"models": self.model, "seats": seats, "settings": settings}


@dataclass
class Watching:
    concurrency: Annotated[int | None, _calls(help="Calls in flight to one server.")] = None
    stream: Annotated[
        bool | None,
        _calls("--stream/--no-stream", help="Show replies as they come. On a terminal, on."),
    ] = None
    artifacts: Annotated[
        Path | None, Option(metavar="DIR", help="Save the finished run's JSON artifact here.")
    ] = None
    short: Annotated[
        bool, Option("--short", help="Print the answer without its reasons and votes.")
    ] = False
