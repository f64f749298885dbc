"""The simulation can fail: break the product on purpose, and the matching invariant says so."""

import re
from contextlib import contextmanager
from dataclasses import replace

import pytest

from moothall.adapters.store.sqlite import store
from moothall.adapters.store.state_rows import SqlListings
from moothall.adapters.store.transaction import SqlTransaction
from moothall.application import idempotency
from moothall.application.erasure import follow_ups
from moothall.application.erasure import retention as expiry
from moothall.application.messages.run import Accepted
from moothall.application.runs.runner import Runner
from moothall.application.streams.log_poller import LogPoller
from moothall.domain.choices import Vote
from moothall.domain.debate import state
from moothall.domain.errors import Refused
from moothall.domain.events import HoldPlaced
from moothall.domain.rules import model_replies, moderation, record_turn, retention
from moothall.domain.search.phrase import Phrase
from simulation.callers import Callers
from simulation.world import Broken, simulate


def acknowledge_before_the_commit(patch):
    @contextmanager
    def committing_late(connection, begin):
        driver = connection.connection.driver_connection
        driver.commit()
        driver.execute(begin)
        yield

    real = store._transaction
    patch(
        store,
        "_transaction",
        lambda c, begin: (real if begin == "BEGIN" else committing_late)(c, begin),
    )


def forget_idempotency_keys(patch):
    patch(idempotency, "remember", lambda *_: None)


def forget_who_has_answered_at_a_restart(patch):
    real = state.Debate._run_started

    def run_started(debate, event, envelope):
        real(debate, event, envelope)
        debate.floor = replace(debate.floor, answered=frozenset())

    patch(state, "_APPLIERS", state._APPLIERS | {"run.started": run_started})


def drop_the_fencing(patch):
    real = model_replies._admit
    patch(model_replies, "require_due", lambda *_: None)
    patch(
        model_replies,
        "_admit",
        lambda d, attempt: real(d, replace(attempt, texts_shown=frozenset())),
    )


def let_a_turn_follow_a_force_close(patch):
    real = state.leads_to
    patch(
        state,
        "leads_to",
        lambda now, trigger: now if trigger == "force_close" else real(now, trigger),
    )


def never_hear_of_a_force_close(patch):
    patch(LogPoller, "_wake", lambda *_: None)


def skip_an_erasure(patch):
    patch(SqlTransaction, "erase", lambda *_: None)


def erase_a_text_without_its_copies(patch):
    patch(
        moderation, "erased_with", lambda d, refs: sorted({r.commitment for r in refs} - d.erased)
    )


def overlook_what_matches(patch):
    patch(Phrase, "is_in", lambda *_: False)


def delete_without_erasing(patch):
    patch(moderation, "redact_all", lambda draft, reason: moderation.redact(draft, (), reason))


def take_a_force_close_for_a_redaction(patch):
    patch(moderation, "force_close", lambda draft, reason, _: moderation.redact(draft, (), reason))


def trip_over_every_reply(patch):
    patch(model_replies, "_admit", lambda *_: 1 / 0)


def skip_the_scrub(patch):
    patch(store.SqliteStore, "scrub", lambda *_, **__: True)


def skip_a_read_model(patch):
    patch(SqlTransaction, "index", lambda *_: None)


def misread_every_ballot(patch):
    real = record_turn.ballot_in

    def opposing(*arguments, **options):
        ballot = real(*arguments, **options)
        return ballot and replace(ballot, choice=Vote.OPPOSE)

    patch(record_turn, "ballot_in", opposing)


def recover_nothing(patch):
    patch(Runner, "_awaiting_a_model", lambda _: [])


def expire_in_spite_of_a_hold(patch):
    patch(expiry, "held_back", lambda *_: None)
    patch(moderation, "require_no_hold", lambda _: None)


def erase_what_a_held_follow_up_copied(patch):
    patch(follow_ups, "copies_of", lambda *_: [])


def accept_a_late_hold(patch):
    patch(retention, "place_hold", lambda d, reason: d.record(HoldPlaced(reason=d.keep(reason))))


def call_every_hold_late(patch):
    def refuse(*_):
        raise Refused("The hold came too late.")

    patch(retention, "place_hold", refuse)


def expire_at_once(patch):
    real = expiry.from_now
    patch(expiry, "from_now", lambda _: real(0))


def expire_nothing(patch):
    patch(SqlListings, "ended_by", lambda *_: [])


CALM = {"rates": {}, "requests": (), "shape": "committee"}
DYING = CALM | {"rates": {"death: after a commit": 0.3}}
REDACTING = CALM | {"requests": (Callers.redact_an_event,)}
CLOSING = CALM | {"requests": (Callers.force_close,)}
ECHOING = REDACTING | {"shape": "council", "rates": {"model: refuses a long prompt": 0.5}}
STALLED = CLOSING | {"rates": {"model: stalls": 1}}
EXPIRING = CALM | {"later_requests": (Callers.run_retention,)}
HOLDING = CALM | {"later_requests": (Callers.hold_against_an_expiry,)}
FOLLOWING = CALM | {"later_requests": (Callers.follow_up, Callers.hold, Callers.run_retention)}


@pytest.mark.parametrize(
    ("sabotage", "focus", "expected"),
    [
        (acknowledge_before_the_commit, CALM, "nothing lost: the event"),
        (forget_idempotency_keys, DYING | {"requests": (Callers.interject,)}, "no double: request"),
        (forget_who_has_answered_at_a_restart, DYING, "no double: .* recorded twice"),
        (drop_the_fencing, REDACTING, "erased: a reply to the erased"),
        (let_a_turn_follow_a_force_close, CLOSING, "force close: .* followed it"),
        (never_hear_of_a_force_close, STALLED, "force close: a call outlived it"),
        (skip_an_erasure, REDACTING, "erased: a stored text"),
        (erase_a_text_without_its_copies, ECHOING, "erased: a stored text"),
        (overlook_what_matches, CALM | {"requests": (Callers.redact_matching,)}, "the target"),
        (delete_without_erasing, CALM | {"requests": (Callers.delete,)}, "erased: the target"),
        (take_a_force_close_for_a_redaction, CLOSING, "force close: none is on record"),
        (expire_in_spite_of_a_hold, HOLDING, "held: a text went under a hold"),
        (erase_what_a_held_follow_up_copied, FOLLOWING, "held: a text went under a hold"),
        (accept_a_late_hold, HOLDING, "held: a hold came too late and was accepted"),
        (call_every_hold_late, HOLDING, "held: a hold came too late, and texts remain"),
        (expire_at_once, EXPIRING, "expiry: a debate expired before its time"),
        (expire_nothing, EXPIRING, "expiry: a debate that was due"),
        (trip_over_every_reply, CALM, "no crash: "),
        (skip_the_scrub, REDACTING, "erased: the database's bytes"),
        (skip_a_read_model, CALM, "verify: "),
        (misread_every_ballot, CALM, "replay: "),
        (recover_nothing, DYING, "can end: a model is due"),
    ],
)
def test_the_matching_invariant_catches_it(sabotage, focus, expected, monkeypatch):
    simulate(0, **CALM)  # makes the empty database, with code that is still sound
    with monkeypatch.context() as patches:
        sabotage(patches.setattr)
        seed = next((s for s in range(40) if re.search(expected, finding(s, focus))), None)
    assert seed is not None
    assert not finding(seed, focus)


def leave_a_run_that_could_not_start(patch):
    async def unsupervised(runner, run, receipt, error):
        return Accepted(receipt, run)

    patch(Runner, "_not_started", unsupervised)


def admit_a_replaced_models_reply(patch):
    real = model_replies.require_due

    def whoever_holds_it(debate, run, step, seat, model):
        real(debate, run, step, seat, debate.holders[seat].name)

    patch(model_replies, "require_due", whoever_holds_it)


UNREADABLE = CALM | {"shape": "speed", "rates": {"store: read fails": 0.1}}
RETRYING = {
    "shape": "round-robin, moderated",
    "rates": {"model: fails": 0.5},
    "requests": (Callers.retry,),
}


@pytest.mark.parametrize(
    ("fault", "seed", "focus", "expected"),
    [
        (leave_a_run_that_could_not_start, 1, UNREADABLE, "can end: a model is due"),
        (admit_a_replaced_models_reply, 140, RETRYING, "replay: "),
    ],
)
def test_a_seed_that_once_failed_passes_and_still_finds_its_fault(
    fault, seed, focus, expected, monkeypatch
):
    """A change to the schedules can move a seed off its fault, and then it would guard nothing."""
    assert not finding(seed, focus)
    fault(monkeypatch.setattr)
    assert expected in finding(seed, focus)


def finding(seed, focus):
    try:
        simulate(seed, **focus)
    except Broken as broken:
        return str(broken)
    return ""
