"""Legal holds, and expiry under a workspace's policy. test_hold_races.py has the two at once."""

import asyncio
from datetime import timedelta

import pytest

from moothall.application import timestamps
from moothall.application.messages import commands
from moothall.application.messages.erasure import RedactMatching
from moothall.application.messages.fields import parse
from moothall.application.messages.retention import ListHolds, RunRetention
from moothall.application.messages.search import Search
from moothall.application.messages.workspaces import SetPolicy
from moothall.domain.errors import Forbidden, Held, InvalidInput, NotFound, Refused
from support.desk import Desk, bytes_in, dump
from support.model_server import PATIENCE
from support.organisation import Member, with_key, workspaces

TOPIC = "Should we settle with Zebulon?"


@pytest.fixture
def root(desk):
    workspaces(desk, "legal")
    return Member(desk)


@pytest.fixture
def days_pass(monkeypatch):
    real = timestamps.datetime

    def advance(days):
        class Later(real):
            @classmethod
            def now(cls, zone):
                return real.now(zone) + timedelta(days=days)

        monkeypatch.setattr(timestamps, "datetime", Later)

    return advance


def ask(root, debate_id="d", topic=TOPIC, **fields):
    return root(commands.Ask, topic=topic, id=debate_id, models=["offline"], **fields).stream


def hold(root, debate_id="d", reason="Case 12"):
    return root(commands.PlaceHold, id=debate_id, reason=reason)


def test_texts_go_a_set_time_after_the_end_and_the_record_still_verifies(desk, root, days_pass):
    stream = ask(root, workspace="legal")
    ask(root, "kept", "Should we paint the hall?")
    desk.open(id="unfinished", workspace="legal")
    assert root(SetPolicy, workspace="legal", erase_after="30 Days").erase_after == "30d"
    days_pass(29)
    desk.force_close(id="unfinished")
    assert root(RunRetention).expired == []
    days_pass(31)
    before = dump(desk.home)
    assert [each.id for each in root(RunRetention, dry_run=True).expired] == ["d"]
    assert dump(desk.home) == before
    done = root(RunRetention)
    assert ([each.id for each in done.expired], done.swept.scrub) == ([stream], "done")
    assert b"zebulon" not in bytes_in(desk.home).lower()
    expired = desk.show(stream)
    assert (expired.topic, expired.status, bool(expired.expired_at)) == (
        "[erased]",
        "decided",
        True,
    )
    assert root(Search, query="Zebulon").hits == []
    assert root(RunRetention).expired == []
    assert "paint" in desk.show("kept").topic
    for named in ("d", stream):
        with pytest.raises((NotFound, Refused), match="came too late"):
            hold(root, named)


@pytest.mark.parametrize("written", ["0d", "30", "6m", "-1d", "101y", "1.5d", "soon"])
def test_an_unclear_time_is_refused(written):
    with pytest.raises(InvalidInput, match="such as 12h, 90d or 7y"):
        parse(SetPolicy, workspace="default", erase_after=written)


def test_one_part_of_a_policy_changes_without_the_other(root, days_pass):
    ask(root)
    root(SetPolicy, workspace="default", erase_after="24h")
    assert root(SetPolicy, workspace="default", approvals=1).erase_after == "1d"
    assert root(SetPolicy, workspace="default", erase_after="Never").approvals == 1
    days_pass(2)
    assert root(RunRetention).expired == []


def test_a_hold_refuses_every_erasure_until_the_last_is_released(desk, root, days_pass):
    ask(root)
    ask(root, "other")
    first, second = hold(root).version, hold(root, reason="Case 13").version
    assert [(h.id, h.seq, h.reason) for h in root(ListHolds).holds] == [
        ("d", first, "Case 12"),
        ("d", second, "Case 13"),
    ]
    with pytest.raises(InvalidInput, match=f"{first}, {second}"):
        root(commands.ReleaseHold, id="d", reason="Over")
    with pytest.raises(Forbidden):
        with_key(desk, "moderator", scope="moderate")(
            commands.ReleaseHold, id="d", reason="r", hold=first
        )
    root(commands.ReleaseHold, id="d", reason="Over", hold=first)
    texts = desk.log().texts
    for kind, fields in [
        (commands.Redact, {"turn": 0}),
        (commands.Redact, {"all": True}),
        (commands.DeleteDebate, {}),
        (RedactMatching, {"text": "Zebulon", "erase": True}),
    ]:
        with pytest.raises(Held):
            root(kind, id="d", reason="r", **fields)
    bulk = root(RedactMatching, text="Zebulon", erase=True, reason="r")
    assert ([each.id for each in bulk.held], desk.show("other").topic) == (["d"], "[erased]")
    root(SetPolicy, workspace="default", erase_after="1d")
    days_pass(2)
    done = root(RunRetention)
    assert ([str(each) for each in done.held], len(done.expired)) == (
        ["d, which is under a legal hold."],
        1,
    )
    assert desk.log().texts == texts
    root(commands.ReleaseHold, id="d", reason="Over")
    assert (root(ListHolds).holds, len(root(RunRetention).expired)) == ([], 1)


def test_a_hold_on_a_follow_up_keeps_what_it_copied_and_no_more(desk, root, days_pass):
    ask(root, tags=["Zebulon"])
    ask(root, "next", "And then?", follows="d")
    hold(root, "next")
    for kind, fields in ((commands.Redact, {"section": "topic"}), (commands.DeleteDebate, {})):
        with pytest.raises(Held, match="follow-up next"):
            root(kind, id="d", reason="r", **fields)
    bulk = root(RedactMatching, text="Zebulon", erase=True, reason="r")
    assert sorted((each.id, each.by) for each in bulk.held) == [("d", "next"), ("next", "next")]
    assert (desk.show().topic, desk.show().tags) == (TOPIC, ["[erased]"])
    root(SetPolicy, workspace="default", erase_after="1d")
    days_pass(2)
    assert root(RunRetention).expired == []
    assert TOPIC in desk.log("next").texts.values()


def test_a_hold_on_a_fork_stops_an_erasure_that_would_reach_it_and_is_not_copied(desk, root):
    desk.open(topic=TOPIC)
    at = hold(root).version
    root(commands.ForkDebate, id="d", at=at, new_id="fork")
    assert not desk.show("fork").held
    root(commands.ReleaseHold, id="d", reason="Over")
    hold(root, "fork")
    with pytest.raises(Held, match="fork fork"):
        desk.redact(section="topic", forks=True)
    assert desk.show().topic == TOPIC
    desk.redact(section="topic")
    assert desk.show("fork").topic == TOPIC
    assert "erased before the hold" in hold(root).warnings[0]


def test_a_moderator_expires_only_their_own_workspaces(desk, root, days_pass):
    for name in ("legal", "default"):
        ask(root, name, workspace=name)
        root(SetPolicy, workspace=name, erase_after="1d")
    days_pass(2)
    done = with_key(desk, "k", "legal", "moderate")(RunRetention)
    assert ([each.workspace for each in done.expired], desk.show("default").topic) == (
        ["legal"],
        TOPIC,
    )


@pytest.mark.parametrize(("seconds", "expires"), [(0.05, True), (0, False)])
def test_a_server_expires_on_its_schedule_unless_that_is_off(
    desk, root, days_pass, seconds, expires
):
    stream = ask(root)
    root(SetPolicy, workspace="default", erase_after="1d")

    async def serve(application):
        async with application.serving(), asyncio.timeout(PATIENCE):
            await asyncio.sleep(0.1)
            days_pass(2)
            await asyncio.sleep(0.3)
            for _ in range(PATIENCE * 10 * expires):
                if b"Zebulon" not in bytes_in(desk.home):
                    break
                await asyncio.sleep(0.1)

    with Desk(desk.home, retention_seconds=seconds) as server:
        asyncio.run(serve(server.application))
    assert [e.actor.via for e in desk.events("debate.expired", stream)] == ["retention"] * expires
