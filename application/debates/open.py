"""Opening a debate: choosing its protocol, and turning the names of models into holders."""

import secrets
import uuid
from collections.abc import Mapping, Sequence

from moothall.application import unit_of_work
from moothall.application.agents.model_resolver import Models, instructions_from
from moothall.application.messages import commands
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import CallOptions, PriceList
from moothall.application.messages.opening import models_to_deal, protocol_of, unnamed_seats
from moothall.application.ports.store import Transaction
from moothall.domain.debate.draft import Draft
from moothall.domain.errors import AlreadyExists
from moothall.domain.events.fields import USUAL_SETTINGS, Limits, Price
from moothall.domain.protocols.definition import Protocol
from moothall.domain.rules import manual_turns, open_debate, prompt_settings


class Opener:
    def __init__(self, models: Models, configured: CallOptions, prices: PriceList) -> None:
        self._models = models
        self._configured = configured
        self._prices = prices

    def open(
        self, tx: Transaction, command: commands.OpenDebate, caller: Caller
    ) -> tuple[Draft, str]:
        """The new debate's first events, and its id."""
        debate_id = new_id(tx, command.id)
        protocol = protocol_of(command)
        instructions = instructions_from(command.prompting, caller)
        seating = self._models.seating(
            tx,
            caller,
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
            question=_question(command),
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
            prices=_price_list({**self._prices, **command.prices}),
            settings=command.settings.over(self._configured.over(USUAL_SETTINGS)),
            strict_cognition=command.strict_cognition,
            marks=command.marks,
            seed=secrets.token_hex(16),
        )
        if instructions:
            prompt_settings.instruct(draft, instructions)
        if command.opening:
            manual_turns.submit_turn(draft, protocol.seats[0].name, command.opening)
        return draft, debate_id

    def _dealt(self, command: commands.OpenDebate, protocol: Protocol[str]) -> Sequence[str]:
        dealt = models_to_deal(command, protocol)
        if dealt is not None:
            return dealt
        # The setting serves every protocol, so it may hold more models than this one has seats.
        return self._models.defaults[: len(unnamed_seats(command, protocol))]


def _question(command: commands.OpenDebate) -> open_debate.Question:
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
    )


def _price_list(prices: Mapping[str, commands.Rates]) -> list[Price]:
    return [Price(model=model, **vars(rates)) for model, rates in prices.items()]


def new_id(tx: Transaction, asked: str | None) -> str:
    if asked and tx.find(asked):
        raise AlreadyExists(f"A debate with the id '{asked}' already exists.")
    return asked or _unused_id(tx)


def _unused_id(tx: Transaction) -> str:
    """Random, because an id made from the topic would outlive the topic's erasure."""
    while tx.find(debate_id := secrets.token_hex(4)):
        pass
    return debate_id
