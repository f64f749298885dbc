"""Running an evaluation: several ordinary debates at once, and none that is already finished."""

import asyncio
import uuid
from contextlib import ExitStack, suppress
from functools import partial

from moothall.application.debates.estimate import estimate_all
from moothall.application.debates.handlers import Commands
from moothall.application.debates.open import AskWithKey, Opener
from moothall.application.evaluation.budget import Budget
from moothall.application.evaluation.plan import Job, Plan, Planner, fields_for
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import ResumeDebate
from moothall.application.messages.estimate import Estimate
from moothall.application.messages.evaluation import (
    Assignment,
    EstimateEvaluation,
    Evaluate,
    EvaluationRun,
    SetUp,
)
from moothall.application.messages.fields import parse
from moothall.application.ports.runs import RunLocks
from moothall.application.ports.store import Store
from moothall.application.read_models.loading import current
from moothall.application.read_models.words import Words
from moothall.application.runs.runner import Runner
from moothall.domain.debate.state import Debate
from moothall.domain.errors import Conflict, Refused
from moothall.domain.evaluation.answer_keys import change_key
from moothall.domain.events import AttemptFailed
from moothall.domain.events.fields import PauseCause
from moothall.domain.lifecycle import UNFINISHED


class Evaluator:
    def __init__(
        self,
        store: Store,
        opener: Opener,
        commands: Commands,
        runner: Runner,
        locks: RunLocks,
        at_once: int,
    ) -> None:
        self._store, self._opener, self._commands = store, opener, commands
        self._runner, self._locks, self._at_once = runner, locks, at_once

    def estimate(self, query: EstimateEvaluation, caller: Caller) -> Estimate:
        """Of what is still to be asked. A debate that was begun counts in full."""
        with self._store.reading() as snapshot:
            planner = Planner(snapshot, self._opener, query.assignment, caller)
            return estimate_all(planner.draft(job.question) for job in planner.plan().jobs)

    async def run(self, command: Evaluate, caller: Caller) -> EvaluationRun:
        caller = Caller(caller.actor)  # no idempotency key can stand for many commands
        with ExitStack() as held:
            plan = await asyncio.to_thread(self._prepare, command.assignment, caller, held)
            budget, jobs = Budget(command, plan), iter(plan.jobs)
            asked, left = 0, len(plan.jobs)
            failed: Debate | None = None

            async def work() -> None:
                nonlocal asked, left, failed
                while (job := next(jobs, None)) and budget.allows_calls():
                    debate = await self._debate(job, command.assignment.set_up, caller, budget)
                    asked, left = asked + 1, left - (debate.status not in UNFINISHED)
                    budget.silent = 0 if debate.turns else budget.silent + 1
                    if debate.pause and debate.pause.cause is PauseCause.NO_QUORUM:
                        failed = debate
                    command.progress(plan.wanted - len(plan.jobs) + asked, plan.wanted)

            command.progress(plan.wanted - left, plan.wanted)
            workers = [asyncio.create_task(work()) for _ in range(self._at_once)]
            for worker in workers:
                held.callback(worker.cancel)  # if one fails, the others must open no more debates
            await asyncio.gather(*workers)
        return EvaluationRun(
            evaluation=plan.evaluation,
            name=plan.name,
            asked=asked,
            left=left,
            taken_out=sum(key is None for key in plan.new_keys.values()),
            skipped_lines=plan.skipped_lines,
            stopped=budget.stopped if left else None,
            last_failure=await asyncio.to_thread(self._last_failure, failed) if failed else None,
        )

    def _prepare(self, assignment: Assignment, caller: Caller, held: ExitStack) -> Plan:
        """Two runs of one command at once would pay twice, so the second is refused."""
        same_command = assignment.name or assignment.model_dump_json(include={"file", "set_up"})
        try:
            held.enter_context(self._locks.hold(str(uuid.uuid5(uuid.NAMESPACE_OID, same_command))))
        except Conflict:
            raise Conflict("This evaluation is already being run.") from None
        with self._store.reading() as snapshot:
            plan = Planner(snapshot, self._opener, assignment, caller).plan()
        for stream, key in plan.new_keys.items():
            self._commands.change(stream, caller.actor, partial(change_key, key=key))
        return plan

    async def _debate(self, job: Job, set_up: SetUp, caller: Caller, budget: Budget) -> Debate:
        if job.begun:
            stream = job.begun.stream
            resume = ResumeDebate(id=stream, settings=set_up.settings)
            with suppress(Conflict, Refused):  # someone has resumed or stopped it by hand
                await (await self._runner.execute(resume, caller, budget)).run.finished()
        else:
            ask = await asyncio.to_thread(self._ask, job, set_up)
            _, run = await self._runner.execute(ask, caller, budget)
            await run.finished()
            stream = run.stream
        return await asyncio.to_thread(current, self._store, stream)

    def _ask(self, job: Job, set_up: SetUp) -> AskWithKey:
        placing = job.placing
        name = f"{placing.name}.{placing.question}" + f".{placing.repeat}" * (placing.repeat > 1)
        with self._store.reading() as snapshot:
            free = None if snapshot.find(name) else name
        own = {"id": free, "tags": [placing.name], "placing": placing, "key": job.question.answer}
        return parse(AskWithKey, **fields_for(set_up, job.question), **own)

    def _last_failure(self, debate: Debate) -> str | None:
        failures = [e.event for e in debate.history if isinstance(e.event, AttemptFailed)]
        if not failures:
            return None
        last = failures[-1]
        with self._store.reading() as snapshot:
            cause = Words(snapshot, debate.stream, last.message).of(last.message)
        return f"{last.model}, {last.step.phase}: {cause}"
