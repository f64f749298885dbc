"""The simulation can fail: break the product on purpose, and the matching invariant says so."""

import re
from contextlib import contextmanager
from dataclasses import replace

import pytest

from moothall.adapters.store import sqlite
from moothall.adapters.store.session import SqlTransaction
from moothall.application import idempotency
from moothall.application.following import Follower
from moothall.application.running.runner import Runner
from moothall.domain import attempts, contributions, debate, moderation
from moothall.domain.terms import Vote
from simulation.world import Broken, simulate


def acknowledge_before_the_commit(patch):
    @contextmanager
    def committing_late(connection, begin):
        driver = connection.connection.driver_connection
        driver.commit()
        driver.execute(begin)
        yield

    real = sqlite._transaction
    patch(
        sqlite,
        "_transaction",
        lambda c, begin: (real if begin == "BEGIN" else committing_late)(c, begin),
    )


def forget_idempotency_keys(patch):
    patch(idempotency, "remember", lambda *_: None)


def forget_who_has_answered_at_a_restart(patch):
    real = debate.Debate._run_started

    def run_started(state, event, envelope):
        real(state, event, envelope)
        state.floor = replace(state.floor, answered=frozenset())

    patch(debate, "_APPLIERS", debate._APPLIERS | {"run.started": run_started})


def drop_the_fencing(patch):
    real = attempts._admit
    patch(attempts, "require_due", lambda *_: None)
    patch(attempts, "_admit", lambda d, attempt: real(d, replace(attempt, texts_shown=frozenset())))


def let_a_turn_follow_a_force_close(patch):
    patch(debate, "_APPLIERS", debate._APPLIERS | {"debate.force_closed": lambda *_: None})


def never_hear_of_a_force_close(patch):
    patch(Follower, "_wake", lambda *_: None)


def skip_an_erasure(patch):
    patch(SqlTransaction, "erase", lambda *_: None)


def erase_a_text_without_its_copies(patch):
    patch(
        moderation, "erased_with", lambda d, refs: sorted({r.commitment for r in refs} - d.erased)
    )


def skip_the_scrub(patch):
    patch(sqlite.SqliteStore, "scrub", lambda *_, **__: True)


def skip_a_read_model(patch):
    patch(SqlTransaction, "index", lambda *_: None)


def misread_every_ballot(patch):
    real = contributions.ballot_in

    def opposing(*arguments, **options):
        ballot = real(*arguments, **options)
        return ballot and replace(ballot, choice=Vote.OPPOSE)

    patch(contributions, "ballot_in", opposing)


def recover_nothing(patch):
    patch(Runner, "_unfinished", lambda _: [])


SABOTAGE = {
    acknowledge_before_the_commit: "nothing lost: the event",
    forget_idempotency_keys: "no double: request",
    forget_who_has_answered_at_a_restart: "no double: .* recorded twice",
    drop_the_fencing: "erased: a reply to the erased",
    let_a_turn_follow_a_force_close: "force close: .* followed it",
    never_hear_of_a_force_close: "force close: a call outlived it",
    skip_an_erasure: "erased: a stored text",
    erase_a_text_without_its_copies: "erased: a stored text",
    skip_the_scrub: "erased: the database's bytes",
    skip_a_read_model: "verify",
    misread_every_ballot: "replay",
    recover_nothing: "can end: a model is due",
}


@pytest.mark.parametrize("sabotage", SABOTAGE)
def test_the_matching_invariant_catches_it(sabotage, monkeypatch):
    assert not finding(0)
    sabotage(monkeypatch.setattr)
    assert any(re.search(SABOTAGE[sabotage], finding(seed)) for seed in range(240))


def finding(seed):
    try:
        simulate(seed)
    except Broken as broken:
        return str(broken)
    return ""
