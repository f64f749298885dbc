"""People who use the service. One who gets no answer sends the same request with the same key."""

import asyncio
import json
from functools import partial
from itertools import count

from moothall.application.messages import commands
from moothall.application.messages.caller import REMOTE, Caller
from moothall.application.messages.commands import ForkDebate
from moothall.application.messages.erasure import RedactMatching
from moothall.application.messages.fields import parse
from moothall.application.messages.retention import RunRetention
from moothall.application.messages.run import Watcher
from moothall.application.messages.workspaces import SetPolicy
from moothall.domain.errors import Damaged, Held, MoothallError, Unavailable
from moothall.domain.events.fields import Actor
from moothall.domain.values import DEFAULT_WORKSPACE
from simulation.openings import MODELS, opening
from simulation.process import NoAnswer
from simulation.scheduler import LONGEST_LAG

_SECTIONS = ("topic", "title", "options", "context", "tags", "synthesis", "id", "templates")


class _Follower(Watcher):
    def __init__(self, witness):
        self._witness = witness

    def recorded(self, envelope):
        self._witness.acknowledged(envelope.hash)


class Callers:
    def __init__(self, world):
        self._world, self._rng, self._witness = world, world.rng, world.witness
        self._requests = count(1)
        self._watcher = _Follower(world.witness)
        self._runs = []

    async def open(self, shape):
        fields = opening(shape, self._rng, self._witness.new_mark)
        if "human" in fields.get("seats", {}).values():
            self._world.seen["seats: models and people"] += 1
        await self._send(commands.OpenDebate, **fields)

    async def speak(self, stream):
        """For a seat that is due and that no model holds, if there is one."""
        _, state = self._witness.state(stream)
        if not (floor := state.get("next")):
            return
        holders = self._holders(stream)
        seats = [seat for seat in floor["seats"] or holders if not holders.get(seat)]
        if not seats:
            return
        opened = self._witness.streams[stream].events[0]["data"]
        on_options = opened["brief"]["options"] and opened["protocol"]["verdict"] == "majority"
        votes = ["Support", "Oppose", *["Red", "Blue"] * ("write_ins" in opened["protocol"])]
        vote = "None of these" if on_options else self._rng.choice(votes)
        lead = "" if floor["phase"] == "record" else f"{vote}. "
        text = f"{lead}My view is {self._witness.new_mark()}."
        seat, voting = self._rng.choice(seats), floor["phase"] in ("ballot", "vote")
        given = vote if voting and seat != "Chair" and self._rng.random() < 0.5 else None
        form = next(p["form"] for p in opened["protocol"]["phases"] if p["name"] == floor["phase"])
        text, given = self._in_its_form(form, text, given)
        if await self._send(commands.SubmitTurn, id=stream, seat=seat, content=text, vote=given):
            self._witness.acknowledged_text(text)

    def _in_its_form(self, form, text, given):
        match form:
            case "answer":
                return text, self._rng.choice([None, "7", "8"])
            case "ranking":
                return text, "A"
            case "findings":
                return json.dumps({"of": text.split()[-1], "findings": []}), None
            case "verdicts":
                return text, self._rng.choice(["confirm 1", "reject 1"])
        return text, given

    async def pick(self, stream):
        await self._send(commands.PickSpeaker, id=stream, seat=self._any_seat(stream))

    async def close(self, stream):
        await self._send(commands.CloseDebate, id=stream, synthesis=self._words())

    async def interject(self, stream):
        if await self._send(commands.Interject, id=stream, content=(text := self._words())):
            self._witness.acknowledged_text(text)

    async def retry(self, stream):
        failed = [e["data"]["seat"] for e in self._events(stream) if e["type"] == "attempt.failed"]
        seat = self._rng.choice(failed) if failed else self._any_seat(stream)
        model = self._rng.choice([None, None, *MODELS])
        await self._send(commands.RetryTurn, id=stream, seat=seat, model=model)

    async def resume(self, stream):
        await self._send(commands.ResumeDebate, id=stream)

    async def reseat(self, stream):
        seats = {self._any_seat(stream): self._rng.choice(["human", *MODELS])}
        await self._send(commands.ResumeDebate, id=stream, seats=seats)

    async def fork(self, stream):
        at = self._rng.randint(1, len(self._events(stream)))
        await self._send(ForkDebate, id=stream, at=at, models=self._rng.choice([(), MODELS[:1]]))

    async def stop_a_run(self, _):
        if going := [run for run in self._runs if run.task and not run.task.done()]:
            self._rng.choice(going).interrupt()
            self._world.seen["request: stop a run"] += 1

    async def force_close(self, stream):
        if await self._send(commands.ForceClose, id=stream, reason=self._words()):
            self._witness.acknowledged_force_close(stream)

    async def delete(self, stream):
        await self._erase(self._witness.texts_of_debate(stream), commands.DeleteDebate, id=stream)

    async def redact_an_event(self, stream):
        """A turn by its index, and anything else by its `seq`."""
        worded = [e for e in self._events(stream)[1:] if self._witness.texts_in(e["data"])]
        if worded:
            event = self._rng.choice(worded)
            index = event["data"].get("index")
            target = {"event": event["seq"]} if index is None else {"turn": index}
            doomed = self._witness.texts_in(event["data"])
            await self._erase(doomed, commands.Redact, id=stream, **target)

    async def redact_a_section(self, stream):
        if section := self._rng.choice([None, *_SECTIONS]):
            doomed, target = self._witness.texts_of_section(stream, section), {"section": section}
        else:
            doomed, target = self._witness.texts_of_debate(stream), {"all": True}
        await self._erase(doomed, commands.Redact, id=stream, **target)

    async def redact_matching(self, stream):
        if marks := self._witness.marks_held(stream):
            mark = self._rng.choice(marks)
            doomed, holds = self._witness.texts_with(mark), self._witness.holds
            since = len(self._witness.log)
            if await self._send(RedactMatching, reason=self._words(), text=mark, erase=True):
                spared = map(self._witness.texts_of_debate, holds.shielded_since(since))
                self._witness.acknowledged_erasure(doomed.difference(*spared))

    async def follow_up(self, stream):
        fields = opening(self._rng.choice(["fixed", "speed"]), self._rng, self._witness.new_mark)
        await self._send(commands.OpenDebate, follows=stream, **fields)

    async def set_policy(self, seconds):
        await self._send(SetPolicy, workspace=DEFAULT_WORKSPACE, erase_after=f"{seconds}s")

    async def hold(self, stream):
        request, refusal = await self._request(commands.PlaceHold, id=stream, reason=self._words())
        if refusal:
            self._world.seen["hold: too late"] += 1
            self._witness.holds.refused_hold(stream, request, refusal)
        else:
            self._witness.holds.acknowledged_hold(stream, request)
        return refusal is None

    async def hold_against_an_expiry(self, _):
        """Both at once, for a debate that the expiry would take."""

        async def hold_soon(stream):
            """An expiry takes more steps, so without a head start it would seldom win."""
            await asyncio.sleep(self._rng.random() * LONGEST_LAG / 2)
            return await self.hold(stream)

        holds = self._witness.holds
        due = holds.due(self._world.scheduler.now) - holds.shielded_since(len(self._witness.log))
        if due:
            stream = self._rng.choice(sorted(due))
            _, won = await asyncio.gather(self.run_retention(stream), hold_soon(stream))
            self._world.seen[f"hold: {'wins' if won else 'loses'} a race with an expiry"] += 1

    async def release(self, _):
        if standing := sorted(self._witness.holds.standing()):
            stream, seq = self._rng.choice(standing)
            await self._send(commands.ReleaseHold, id=stream, hold=seq, reason=self._words())

    async def run_retention(self, _):
        holds = self._witness.holds
        due, since = holds.due(self._world.scheduler.now), len(self._witness.log)
        await self._send(RunRetention)
        holds.acknowledged_expiry(due - holds.shielded_since(since))

    async def _erase(self, doomed, kind, **fields):
        if await self._send(kind, reason=self._words(), **fields):
            self._witness.acknowledged_erasure(doomed)

    async def _send(self, kind, **fields):
        """True once it is acknowledged, and False if it is refused."""
        _, refusal = await self._request(kind, **fields)
        return refusal is None

    async def _request(self, kind, **fields):
        """The request's name, which is its actor's too, and the error if it was refused."""
        world, name = self._world, f"request-{next(self._requests)}"
        command, caller = (
            parse(kind, **fields),
            Caller(Actor(kind="person", name=name, via=REMOTE), name),
        )
        while True:
            process = await world.any_process()
            try:
                run = await process.request(partial(self._carry_out, command, caller))
            except (NoAnswer, Unavailable):
                world.seen["request: sent again"] += 1
                continue
            except Damaged:
                raise
            except MoothallError as error:
                world.seen["request: refused"] += 1
                world.seen["hold: refuses an erasure"] += isinstance(error, Held)
                return name, error
            world.seen[f"request: {kind.__name__}"] += 1
            if run:
                self._runs.append(run)
            return name, None

    async def _carry_out(self, command, caller, application):
        answer = await application.client(caller).execute(command, self._watcher)
        if isinstance(command, RunRetention):
            for held in answer.held:
                whose = "its own" if held.by == held.id else "a follow-up's"
                self._world.seen[f"hold: {whose} stops an expiry"] += 1
        if not isinstance(command, commands.DebateChange):
            return None
        receipt, run = answer
        self._witness.acknowledged(receipt.head)
        if receipt.scrub:
            self._world.seen[f"scrub: {receipt.scrub}"] += 1
        if receipt.scrub == "done":
            self._witness.scrubbed(receipt.head)
        return run

    def _events(self, stream):
        return self._witness.streams[stream].events

    def _holders(self, stream):
        opened, *later = self._events(stream)
        moves = [event["data"]["holder"] for event in later if event["type"] == "seat.reassigned"]
        return {holder["seat"]: holder.get("model") for holder in opened["data"]["holders"] + moves}

    def _any_seat(self, stream):
        return self._rng.choice(list(self._holders(stream)))

    def _words(self):
        return f"Take note of {self._witness.new_mark()}."
