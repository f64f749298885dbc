"""A hold and an expiry from two applications on one store: the hold wins or is told it was late."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime, timedelta

import pytest

from moothall.application import timestamps, unit_of_work
from moothall.application.erasure import retention
from moothall.application.messages import commands
from moothall.application.messages.retention import ListHolds, RunRetention
from moothall.application.messages.workspaces import SetPolicy
from moothall.domain.errors import NotFound, Refused
from moothall.domain.events import DebateExpired, HoldPlaced
from support.desk import Desk
from support.model_server import PATIENCE
from support.organisation import Member

TOPIC = "Should we settle with Zebulon?"
RACES = 15


@pytest.fixture(params=["sqlite", "postgresql"])
def settings(request):
    on_postgres = request.param == "postgresql"
    return {"database_url": request.getfixturevalue("database_url")} if on_postgres else {}


@pytest.fixture
def officer(home, settings):
    with Desk(home, **settings) as desk:
        Member(desk)(SetPolicy, workspace="default", erase_after="1d")
        yield desk
        desk.replay_all()


@pytest.fixture
def expirer(home, settings, officer):
    with Desk(home, **settings) as desk:
        yield desk


@pytest.fixture(params=["by its id", "by its stream", "on a follow-up"])
def new_case(request, officer):
    return lambda name="d": Case(officer, name, request.param)


@pytest.fixture
def threads():
    with ThreadPoolExecutor(2) as pool:
        yield pool


class Case:
    """A debate that is due to expire, and a hold that would keep it."""

    def __init__(self, desk, name, how):
        self._desk = desk
        with two_days_ago():
            self.stream = desk.open(id=name, topic=TOPIC).stream
            desk.do(commands.CloseDebate, id=name, synthesis="We settle.")
        self._held = self.stream
        if how == "on a follow-up":
            self._held = desk.open(id=f"{name}-next", topic="And then?", follows=name).stream
        self._named = name if how == "by its id" else self._held
        self._texts = self._stored()

    def hold(self):
        """True if it won, and False if the officer is told that it came too late."""
        try:
            receipt = Member(self._desk)(commands.PlaceHold, id=self._named, reason="Case 12")
        except (NotFound, Refused) as refusal:
            told = [str(refusal)]
        else:
            told = receipt.warnings
        # A follow-up has texts of its own, so a late hold on it stands, with a warning.
        late = "came too late" if self._held == self.stream else "erased before the hold"
        assert all(late in each for each in told)
        return not told

    def assert_kept(self, run):
        assert self._texts <= self._stored()
        assert self._desk.events("debate.expired", self.stream) == []
        assert run.expired == []
        assert self.stream in [each.stream for each in run.held]
        assert self._is_held()

    def assert_expired(self, run):
        assert [body for _, body in self._stored() if "settle" in body] == []
        assert len(self._desk.events("debate.expired", self.stream)) == 1
        assert [each.stream for each in run.expired] == [self.stream]
        assert self.stream not in [each.stream for each in run.held]
        assert self._is_held() == (self._held != self.stream)

    def _stored(self):
        logs = map(self._desk.log, {self.stream, self._held})
        return {(key, body) for log in logs for key, body in log.texts.items() if body}

    def _is_held(self):
        return self._held in [hold.stream for hold in self._desk.query(ListHolds).holds]


@contextmanager
def two_days_ago():
    class Earlier(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone) - timedelta(days=2)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(timestamps, "datetime", Earlier)
        yield


def expire(desk):
    return desk.execute(RunRetention())


@pytest.fixture
def overlap(monkeypatch, threads):
    """Start `second` on `desk` while `first` has saved such an event and not yet committed it."""

    def run(first, kind, second, desk):
        saved, asking = threading.Event(), threading.Event()
        save, writing = unit_of_work.save, desk.services.store.writing

        def save_and_wait(tx, draft, *rest):
            save(tx, draft, *rest)
            if any(isinstance(each.event, kind) for each in draft.events):
                saved.set()
                assert asking.wait(PATIENCE)

        def ask_to_write():
            asking.set()
            return writing()

        monkeypatch.setattr(unit_of_work, "save", save_and_wait)
        monkeypatch.setattr(desk.services.store, "writing", ask_to_write)
        leading = threads.submit(first)
        assert saved.wait(PATIENCE)
        following = threads.submit(second)
        return leading.result(PATIENCE), following.result(PATIENCE)

    return run


def test_a_hold_wins_after_the_expiry_has_listed_the_debate(new_case, expirer, monkeypatch):
    case, in_batches = new_case(), retention.in_batches

    def after_a_hold(store, step):
        assert case.hold()
        in_batches(store, step)

    monkeypatch.setattr(retention, "in_batches", after_a_hold)
    case.assert_kept(expire(expirer))


def test_a_hold_that_is_still_uncommitted_wins(new_case, expirer, overlap):
    case = new_case()
    won, run = overlap(case.hold, HoldPlaced, lambda: expire(expirer), expirer)
    assert won
    case.assert_kept(run)


def test_a_hold_behind_an_uncommitted_expiry_is_told_it_came_too_late(
    new_case, officer, expirer, overlap
):
    case = new_case()
    run, won = overlap(lambda: expire(expirer), DebateExpired, case.hold, officer)
    assert not won
    case.assert_expired(run)


def test_in_a_free_race_the_answer_to_the_hold_is_what_happened(new_case, expirer, threads):
    lot = random.Random(0)

    def soon(delay, work, *arguments):
        time.sleep(delay)
        return work(*arguments)

    for number in range(RACES):
        case = new_case(f"d{number}")
        holding = threads.submit(soon, lot.uniform(0, 0.005), case.hold)
        expiring = threads.submit(soon, lot.uniform(0, 0.005), expire, expirer)
        won, run = holding.result(PATIENCE), expiring.result(PATIENCE)
        (case.assert_kept if won else case.assert_expired)(run)
