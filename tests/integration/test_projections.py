"""Projections catch up and are rebuilt a batch at a time, on either database."""

import asyncio
from unittest.mock import Mock

import pytest

from moothall.application import unit_of_work
from moothall.application.messages.agents import AddAgent
from moothall.application.messages.checkpoints import MakeCheckpoint
from moothall.application.messages.commands import RecordHindsight
from moothall.application.messages.court_table import ListDiscussions
from moothall.application.messages.reports import CountBlindVotes
from moothall.application.messages.search import Search
from moothall.application.projections import catch_up
from moothall.application.reports.usage import USAGE
from moothall.application.services import PROJECTIONS
from moothall.domain.errors import NewerVersion
from support.desk import Desk
from support.model_server import wait_until

REPORTS = ("decisions", "interventions", "usage", "agreement", "track-record")


@pytest.fixture(params=["sqlite", "postgresql"])
def settings(request):
    on_sqlite = request.param == "sqlite"
    return {} if on_sqlite else {"database_url": request.getfixturevalue("database_url")}


@pytest.fixture
def desk(home, settings):
    with Desk(home, **settings) as desk:
        desk.execute(AddAgent(name="Ada", model="offline"))
        desk.ask(id="council", models=["offline"])
        desk.ask(id="rounds", protocol="round-robin", models=["Ada"], rounds=1)
        desk.force_close(id="council")
        desk.do(RecordHindsight, id="council", verdict="wrong")
        desk.open()
        yield desk
        desk.replay_all()


def answers(desk):
    """One from every projection."""
    desk.execute(MakeCheckpoint())
    found = [hit.id for hit in desk.query(Search, query="queue").hits]
    reports = [*map(desk.report, REPORTS), desk.query(CountBlindVotes)]
    return desk.show("council"), found, desk.query(ListDiscussions), reports


def between_batches(monkeypatch, work):
    """Every step is then a transaction of its own, and `work` runs in each pause."""
    monkeypatch.setattr(catch_up, "HOLD_SECONDS", 0)
    monkeypatch.setattr(catch_up, "time", Mock(monotonic=lambda: 0, sleep=lambda _: work()))
    for projection in PROJECTIONS:
        monkeypatch.setattr(projection, "batch", 1 if projection.inline else 7)


def test_another_process_starts_reads_and_writes_during_a_rebuild(desk, settings, monkeypatch):
    before, written = answers(desk), []

    def write():
        with Desk(desk.home, **settings) as other:
            assert other.show("council") == before[0]
            written.append(other.say("Wind").turn_index)

    with monkeypatch.context() as patch:
        between_batches(patch, write)
        assert desk.rebuild().debates == 3
    assert len(written) > len(PROJECTIONS)
    assert [turn.index for turn in desk.show().transcript] == written
    assert answers(desk) == before


@pytest.mark.parametrize("pauses", range(1, 30, 4))
def test_a_rebuild_that_is_cut_off_leaves_no_damage(desk, monkeypatch, pauses):
    before = answers(desk)
    with monkeypatch.context() as patch:
        between_batches(patch, Mock(side_effect=[None] * (pauses - 1) + [KeyboardInterrupt]))
        with pytest.raises(KeyboardInterrupt):
            desk.rebuild()
    assert desk.verify().problems == []
    assert answers(desk) == before


@pytest.mark.parametrize("projection", PROJECTIONS, ids=lambda projection: projection.name)
def test_a_raised_version_rebuilds_that_projection_alone(desk, settings, projection, monkeypatch):
    before = answers(desk)
    with monkeypatch.context() as patch:
        patch.setattr(projection, "version", projection.version + 1)
        for each in PROJECTIONS:
            patch.setattr(each, "apply", Mock(wraps=each.apply))
        with Desk(desk.home, **settings) as upgraded:
            assert upgraded.verify().problems == []
            assert answers(upgraded) == before
            assert upgraded.verify().problems == []
        assert [each for each in PROJECTIONS if each.apply.called] == [projection]
    with pytest.raises(NewerVersion, match="upgrade"):
        desk.verify()
    desk.tampered = True


def test_a_period_may_begin_and_end_inside_a_day(desk, monkeypatch):
    times = [f"2001-01-0{day}T{hour}:00:00.000000Z" for day in (1, 2, 3) for hour in ("08", "16")]
    for tokens, at in enumerate(times):
        monkeypatch.setattr(unit_of_work, "timestamp", Mock(return_value=at))
        desk.say("Wind", model="m", input_tokens=2**tokens)

    def tokens(since, until):
        rows = desk.report("usage", since=since, until=until)
        return sum(row.input_tokens for row in rows if row.model == "m")

    for first, since in enumerate(times):
        for last, until in enumerate(times[first:], first):
            assert tokens(since, until) == sum(2**n for n in range(first, last + 1))
    assert (tokens("2001-01-02", "2001-01-02"), tokens(None, "2001-01-02T12:00")) == (12, 7)
    assert tokens("2001-01-01T09:00", "2001-01-01T10:00") == 0


def test_a_server_keeps_the_reports_up_by_itself(desk, monkeypatch):
    def position():
        with desk.services.store.reading() as snapshot:
            return catch_up.position_of(snapshot, USAGE) == snapshot.log.length()

    async def serve():
        async with desk.application.serving():
            await asyncio.to_thread(wait_until, position)

    assert not position()
    monkeypatch.setattr(catch_up, "KEEP_UP_SECONDS", 0)
    asyncio.run(serve())
