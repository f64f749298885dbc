"""Opening a debate: choosing its protocol, and turning the names of models into holders."""

import secrets
import uuid
from collections.abc import Sequence
from typing import TypeVar

from moothall.application import unit_of_work
from moothall.application.access.reach import require_reach
from moothall.application.agents.model_resolver import Models, instructions_from
from moothall.application.debates.placing import give_seats, workspace_for
from moothall.application.messages import commands
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import CallOptions, PriceList
from moothall.application.messages.context import ContextDocument, bytes_in, require_within_limits
from moothall.application.messages.opening import models_to_deal, protocol_of, unnamed_seats
from moothall.application.ports.documents import ReadDocument
from moothall.application.ports.store import Snapshot
from moothall.application.read_models.directory import workspaces_in
from moothall.application.read_models.loading import intact_texts, load
from moothall.domain.debate.budgets import estimate_tokens
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.seats import HUMAN, Seating
from moothall.domain.errors import AlreadyExists
from moothall.domain.evaluation.answer_keys import Placing, set_key
from moothall.domain.events.fields import USUAL_SETTINGS, Limits, Price
from moothall.domain.protocols.definition import Protocol
from moothall.domain.rules import manual_turns, open_debate, prompt_settings
from moothall.domain.rules.follow_ups import Followed

Opening = TypeVar("Opening", bound=commands.OpenDebate)


class AskWithKey(commands.Ask):
    """An evaluation's own command. The key goes on record with the opening."""

    placing: Placing
    key: str


class Opener:
    def __init__(
        self, models: Models, configured: CallOptions, prices: PriceList, read: ReadDocument
    ) -> None:
        self._models = models
        self._read = read
        self._configured = configured
        self._prices = prices

    def with_files_read(self, command: Opening) -> Opening:
        """Before any transaction, since a long PDF takes seconds."""
        context = list(command.context)
        size = sum(map(bytes_in, context))
        require_within_limits(len(context) + len(command.files), size)
        for file in command.files:
            text = self._read(file.name, file.data)
            require_within_limits(len(context), size := size + len(text.encode(errors="replace")))
            context.append(ContextDocument(name=file.name, text=text))
        return command.model_copy(update={"context": tuple(context), "files": ()})

    def open(self, tx: Snapshot, command: commands.OpenDebate, caller: Caller) -> tuple[Draft, str]:
        """The new debate's first events, and its id."""
        require_reach(tx, command, caller)
        debate_id, followed = new_id(tx, command.id), _followed(tx, command)
        workspace = workspace_for(command.workspace, followed and followed.debate, caller)
        command = _with_owned_seats(command)
        protocol = protocol_of(command)
        instructions = instructions_from(command.prompting, caller)
        seating = self._models.seating(
            tx,
            caller,
            workspace,
            dealt=self._dealt(command, protocol),
            named=command.seats,
            timeouts=command.timeouts,
            fallback=command.fallback,
            fallback_timeout=command.fallback_timeout,
            own_timeouts=command.settings.timeout is None,
        )
        draft = unit_of_work.begin(tx, str(uuid.uuid4()), None, caller.actor)
        open_debate.open_debate(
            draft,
            debate_id=debate_id,
            question=_question(command, followed),
            protocol=protocol,
            seating=seating,
            limits=Limits(
                turns=command.max_turns,
                rounds=command.max_rounds,
                tokens=command.max_tokens,
                cost=command.max_cost,
                seconds=command.max_seconds,
                chars=command.max_chars,
            ),
            prices=self._price_list(command, seating),
            settings=command.settings.over(self._configured.over(USUAL_SETTINGS)),
            strict_cognition=command.strict_cognition,
            marks=command.marks,
            seed=secrets.token_hex(16),
            workspace=workspace,
            approvals=workspaces_in(tx).policy(workspace).approvals,
        )
        give_seats(tx, draft, command.owners, caller)
        if isinstance(command, AskWithKey):
            set_key(draft, command.placing, command.key)
        if instructions:
            prompt_settings.instruct(draft, instructions)
        if command.opening:
            manual_turns.submit_turn(draft, protocol.seats[0].name, command.opening)
        return draft, debate_id

    def _price_list(self, command: commands.OpenDebate, seating: Seating) -> list[Price]:
        """Frozen with the debate, so that its cost never changes with a later list."""
        given = {**self._prices, **command.prices}
        tokens = estimate_tokens(*(document.text for document in command.context))
        unpriced = dict.fromkeys(m.name for m in seating.every_model() if m.name not in given)
        return [
            *(Price(model=model, **vars(rates)) for model, rates in given.items()),
            *filter(None, (self._models.list_price(model, tokens) for model in unpriced)),
        ]

    def _dealt(self, command: commands.OpenDebate, protocol: Protocol[str]) -> Sequence[str]:
        dealt = models_to_deal(command, protocol)
        if dealt is not None:
            return dealt
        # The setting serves every protocol, so it may hold more models than this one has seats.
        return self._models.defaults[: len(unnamed_seats(command, protocol))]


def _with_owned_seats(command: Opening) -> Opening:
    """A seat that is given to someone is a person's, whether or not `seats` says so."""
    if not (command.owners and command.seats_models):
        return command
    named = {seat.casefold() for seat in command.seats}
    people = {seat: HUMAN for seat in command.owners if seat.casefold() not in named}
    return command.model_copy(update={"seats": command.seats | people})


def _question(command: commands.OpenDebate, followed: Followed | None) -> open_debate.Question:
    return open_debate.Question(
        topic=command.topic,
        options=command.options,
        context=[(document.name, document.text) for document in command.context],
        tags=command.tags,
        anchors=command.anchors,
        language=command.language,
        title=command.title,
        goals=command.goals,
        constraints=command.constraints,
        kind=command.kind,
        type=command.question,
        follows=followed,
    )


def _followed(tx: Snapshot, command: commands.OpenDebate) -> Followed | None:
    if not (named := command.supersedes or command.follows):
        return None
    earlier = load(tx, named)
    bodies = intact_texts(tx, earlier)
    return Followed(earlier, lambda _: bodies, supersedes=command.supersedes is not None)


def new_id(tx: Snapshot, asked: str | None) -> str:
    if asked and tx.find(asked):
        raise AlreadyExists(f"A debate with the id '{asked}' already exists.")
    return asked or _unused_id(tx)


def _unused_id(tx: Snapshot) -> str:
    """Random, because an id made from the topic would outlive the topic's erasure."""
    while tx.find(debate_id := secrets.token_hex(4)):
        pass
    return debate_id
