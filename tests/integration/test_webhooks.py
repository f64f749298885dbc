"""Registering webhooks, and what becomes of each delivery, on both databases."""

import asyncio
from contextlib import aclosing

import pytest
from pydantic import SecretStr

from moothall.adapters import bootstrap
from moothall.adapters.settings import load_settings
from moothall.application.messages import webhooks as messages
from moothall.application.messages.audit import Restore
from moothall.application.messages.people import ErasePerson, ExportPerson
from moothall.application.messages.streams import WatchLog
from moothall.application.timestamps import from_now
from moothall.application.webhooks import courier, follower
from moothall.domain.errors import (
    AlreadyExists,
    Damaged,
    Forbidden,
    InvalidInput,
    NotFound,
    Refused,
)
from support.desk import Desk, bytes_in, database
from support.organisation import Member, signed_in, with_key, workspaces
from support.receiver import Receiver
from support.webhooks import NEVER_CALLED, Hook

AT_ONCE = {"webhook_allow_private": True, "webhook_retry_seconds": [1e-6, 1e-6]}
on_sqlite = pytest.mark.parametrize("desk", ["sqlite"], indirect=True)


@pytest.fixture(params=["sqlite", "postgres"])
def desk(request, home):
    url = request.getfixturevalue("database_url") if request.param == "postgres" else None
    with Desk(home, database_url=url, **AT_ONCE) as desk:
        yield desk
        assert desk.verify().ok != bool(request.node.get_closest_marker("tampers"))


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


@pytest.fixture
def hook(desk, receiver):
    hook = Hook(desk, receiver.url)
    desk.open()
    return hook


def listed(desk):
    return desk.query(messages.ListWebhooks).webhooks


def resend(hook, delivery=None):
    return Member(hook.desk)(messages.ResendDeliveries, webhook=hook.id, delivery=delivery)


def test_it_gives_up_after_the_last_delay_and_can_be_sent_again(desk, hook, receiver):
    receiver.answer = lambda post: 500
    for _ in range(4):
        hook.deliver()
    (failed,) = hook.deliveries()
    assert (failed.state, failed.attempts, failed.http_status) == ("failed", 3, 500)
    assert (len(receiver.posts), listed(desk)[0].failed) == (3, 1)
    receiver.answer = lambda post: 200
    assert resend(hook).deliveries == 1
    hook.deliver()
    assert (hook.deliveries()[0].state, resend(hook).deliveries) == ("delivered", 0)
    resend(hook, failed.id)
    hook.deliver()
    assert [(post.id, post.body.decode()) for post in receiver.posts] == [
        (failed.id, failed.payload)
    ] * 5
    assert all(post.verified(hook.secret) for post in receiver.posts)


def test_a_delivery_that_waits_holds_up_no_later_one(desk, hook, receiver, monkeypatch):
    monkeypatch.setattr(courier, "_LONGEST_PAUSE_SECONDS", 0)
    receiver.answer = lambda post: (429, {"Retry-After": "7200"})
    hook.deliver()
    receiver.answer = lambda post: 204
    desk.force_close()
    hook.deliver()
    first, second = hook.deliveries()
    assert (first.state, first.attempts, second.state) == ("pending", 1, "delivered")
    assert first.due_at > from_now(3600)
    assert hook.deliveries(state="pending") == hook.deliveries(before=second.position) == [first]


def test_a_receiver_that_is_gone_is_sent_nothing_until_a_resend(desk, hook, receiver):
    receiver.answer = lambda post: 410
    hook.deliver()
    desk.force_close()
    hook.deliver()
    assert [each.state for each in hook.deliveries()] == ["gone", "pending"]
    assert (len(receiver.posts), "410" in listed(desk)[0].stopped) == (1, True)
    receiver.answer = lambda post: 204
    resend(hook)
    hook.deliver()
    assert [each.state for each in hook.deliveries()] == ["delivered"] * 2


def test_a_resend_during_an_attempt_is_not_lost(hook, receiver):
    receiver.answer = lambda post: resend(hook) and 410
    hook.deliver()
    assert [(each.state, each.attempts) for each in hook.deliveries()] == [("pending", 0)]


def test_only_the_holder_of_the_lock_delivers(desk, hook, receiver):
    with desk.services.courier._locks.hold(hook.id):
        hook.deliver()
    assert receiver.posts == []
    hook.deliver()
    assert len(receiver.posts) == 1


def test_only_the_latest_finished_deliveries_are_kept(desk, hook, receiver, monkeypatch):
    monkeypatch.setattr(follower, "KEPT_DELIVERED", 2)
    monkeypatch.setattr(follower, "KEPT_FAILED", 1)
    for number, status in enumerate([204] * 4 + [500] * 3):
        receiver.answer = lambda post, status=status: status
        for _ in range(3):
            hook.deliver()
        desk.open(id=f"d{number}")
    hook.follow()
    states = [each.state for each in hook.deliveries()]
    assert states == ["delivered", "delivered", "failed", "pending"]


def test_a_rebuild_sends_nothing_again(desk, hook, receiver):
    hook.deliver()
    desk.rebuild()
    hook.deliver()
    assert len(receiver.posts) == 1


def test_removing_erases_the_url_and_the_secret_was_never_stored(desk, hook, receiver):
    hook.follow()
    assert hook.secret.removeprefix("whsec_").encode() not in bytes_in(desk.home)
    Member(desk)(messages.RemoveWebhook, webhook=hook.id)
    desk.force_close()
    hook.deliver()
    assert (listed(desk), receiver.posts, desk.verify().erased) == ([], [], 2)
    assert b"zebra4711" not in bytes_in(desk.home)
    with desk.services.store.reading() as snapshot:
        assert snapshot.deliveries(hook.id).latest(1) == []


@on_sqlite
def test_only_a_store_wide_admin_has_webhooks_or_sees_their_events(desk, hook):
    async def fed(member):
        events = []
        async with aclosing(member.client.query(WatchLog())) as feed:
            async for each in feed:
                events.append(each.event)
                if each.event.type == "debate.force_closed":
                    break
        return [event for event in events if event.type == "webhook.added"]

    others = [with_key(desk, "local", "default", "admin"), with_key(desk, "mod", scope="moderate")]
    root = with_key(desk, "root", scope="admin")
    desk.force_close()
    for member in others:
        assert asyncio.run(fed(member)) == []
        for kind, fields in {
            messages.AddWebhook: {"url": NEVER_CALLED},
            messages.ListWebhooks: {},
            messages.RemoveWebhook: {"webhook": hook.id},
            messages.ListDeliveries: {"webhook": hook.id},
            messages.ResendDeliveries: {"webhook": hook.id},
        }.items():
            with pytest.raises(Forbidden):
                member(kind, **fields)
    (added,) = asyncio.run(fed(root))
    assert added.texts == {}
    assert (
        "zebra4711" not in added.model_dump_json() + root(messages.ListWebhooks).model_dump_json()
    )


@on_sqlite
def test_a_webhook_outlives_the_erasure_of_who_added_it(desk):
    signed_in(desk, "Kim Lee", "all", "admin")(messages.AddWebhook, url=NEVER_CALLED)
    assert listed(desk)[0].created_by == "Kim Lee"
    exported = Member(desk)(ExportPerson, name="Kim Lee").model_dump_json()
    assert ("webhook.added" in exported, NEVER_CALLED in exported) == (True, False)
    Member(desk)(ErasePerson, name="Kim Lee", erase=True, reason="They asked.")
    assert listed(desk)[0].created_by.startswith("person-")


@on_sqlite
def test_what_cannot_be_done_is_refused_without_quoting_the_url(desk, hook, receiver):
    root = Member(desk)
    for url in ("ftp://h/zebra", "https://u:zebra@h/", "http://h:zebra/", "http:///zebra", "zebra"):
        with pytest.raises(InvalidInput) as refusal:
            root(messages.AddWebhook, url=url)
        assert "zebra" not in str(refusal.value)
    with pytest.raises(AlreadyExists, match=hook.id):
        root(messages.AddWebhook, url=receiver.url)
    with pytest.raises(NotFound, match="workspace"):
        root(messages.AddWebhook, url=receiver.url, workspace="legal")
    with pytest.raises(NotFound, match="no delivery"):
        resend(hook, "msg_0")
    with pytest.raises(NotFound, match="no webhook"):
        root(messages.RemoveWebhook, webhook="wh_0")
    workspaces(desk, "legal")
    assert root(messages.AddWebhook, url=receiver.url, workspace="legal").secret != hook.secret


@on_sqlite
def test_a_missing_key_uses_up_no_attempt(desk, hook, receiver, tmp_path):
    (desk.home / "agents.key").rename(tmp_path / "kept")
    with pytest.raises(Refused):
        hook.deliver()
    assert "key file" in listed(desk)[0].stopped
    (tmp_path / "kept").rename(desk.home / "agents.key")
    hook.deliver()
    assert [(each.state, each.attempts) for each in hook.deliveries()] == [("delivered", 1)]


@on_sqlite
@pytest.mark.tampers
def test_a_url_that_was_altered_fails_verification(desk, hook):
    with database(desk.home) as connection:
        connection.execute("UPDATE texts SET body = ? WHERE body LIKE 'http%'", [NEVER_CALLED])
    assert [problem.kind for problem in desk.verify().problems] == ["webhooks"]


@on_sqlite
def test_an_altered_delivery_is_never_sent_and_a_rebuild_deletes_it(desk, hook, receiver):
    hook.follow()
    with database(desk.home) as connection:
        connection.execute("UPDATE deliveries SET payload = '{}'")
    desk.force_close()
    with pytest.raises(Damaged):
        hook.deliver()
    assert not desk.verify().ok
    desk.rebuild()
    hook.deliver()
    assert [post.type for post in receiver.posts] == ["debate.concluded"]


@on_sqlite
def test_pending_deliveries_move_to_postgres(desk, hook, receiver, database_url):
    hook.follow()
    desk.force_close()
    assert bootstrap.migrate(load_settings(home=desk.home), SecretStr(database_url)).ok
    with Desk(desk.home, database_url=database_url, **AT_ONCE) as hook.desk:
        hook.deliver()
    told = [post.verified(hook.secret)["type"] for post in receiver.posts]
    assert told == ["debate.waiting", "debate.concluded"]


def test_after_a_restore_another_event_at_the_same_position_has_another_id(
    home, receiver, tmp_path
):
    settings = load_settings(home=home)
    with Desk(home) as desk:
        hook = Hook(desk, receiver.url)
    bootstrap.back_up(settings, tmp_path / "backup")
    for _ in range(2):
        with Desk(home, **AT_ONCE) as hook.desk:
            hook.desk.open()
            hook.deliver()
        bootstrap.restore(settings, tmp_path / "backup", Restore(replace=True))
    positions = {post.verified(hook.secret)["data"]["position"] for post in receiver.posts}
    assert (len(positions), len({post.id for post in receiver.posts})) == (1, 2)


@pytest.mark.parametrize(("mode", "started"), [(0o600, 1), (0o400, 0)])
def test_a_read_only_store_starts_no_courier(home, mode, started):
    async def couriers(application):
        async with application.serving():
            return sum("keep_delivering" in repr(task) for task in asyncio.all_tasks())

    Desk(home).application.close()
    (home / "moothall.db").chmod(mode)
    with Desk(home) as desk:
        assert asyncio.run(couriers(desk.application)) == started
