import re
from contextlib import suppress

import pytest

from moothall.application.messages import commands
from moothall.application.messages.caller import Caller
from moothall.application.messages.github import SyncDebate
from moothall.domain.errors import Forbidden, InvalidInput, NotFound, Refused, Unavailable
from moothall.domain.events.fields import Actor
from moothall.domain.github.sync import adopt_binding
from support.desk import ACTOR, Desk, bytes_in
from support.github_server import DISCUSSION, ISSUE, REPO, TOKEN
from support.publisher import TARGETS, debate, lose_reply, sync

pytestmark = pytest.mark.usefixtures("github")
each_target = pytest.mark.parametrize("target", TARGETS)


@each_target
def test_each_turn_is_posted_once_in_any_status(github, desk, target):
    debate(desk)
    first = sync(desk, target)
    assert first == {
        "thread_id": "d",
        "synced_count": 3,
        "comment_ids": [comment.id for comment in github.comments],
        "target_type": "issue" if target == ISSUE else "discussion",
        "target_id": target,
        "discussion_number": None if target == ISSUE else 12,
    }
    assert github.comments[0].body.startswith("## Wind (PATHOS)\n\nTurn 1/")
    desk.say("Wind")
    desk.force_close()
    assert sync(desk, target, repo=REPO.upper())["synced_count"] == 1
    requests = len(github.requests)
    assert "discussion_number" not in sync(desk, target)
    assert (len(github.comments), len(github.requests)) == (4, requests)
    assert desk.verify().ok
    assert TOKEN.encode() not in bytes_in(desk.home)
    assert REPO not in str([event.data for event in desk.log().events])


@each_target
@pytest.mark.parametrize("first", range(1, 5))
@pytest.mark.parametrize("second", range(1, 5))
def test_a_sync_and_its_retry_may_be_cut_off_after_any_request(github, desk, target, first, second):
    debate(desk)
    for number in (first, second):
        lose_reply(github, number)
        with suppress(Unavailable):
            sync(desk, target)
    lose_reply(github, 0)
    assert sync(desk, target)["comment_ids"] == [comment.id for comment in github.comments]
    assert re.findall(r"Words of (\w+)", str(github.comments)) == ["Wind", "Wall", "Door"]


@each_target
@pytest.mark.parametrize("login", ["hall-keeper", "github-actions[bot]"])
def test_a_pasted_marker_is_not_taken_for_ours_even_pages_back(github, desk, target, login):
    github.login = login
    debate(desk)
    earlier = [github.add(target, "Hello.") for _ in range(101)]
    github.after = lambda _: bool(github.ours())
    with pytest.raises(Unavailable):
        sync(desk, target)
    earlier[0].body = github.ours()[0].body
    lose_reply(github, 0)
    assert sync(desk, target)["comment_ids"] == [comment.id for comment in github.ours()]
    assert len(github.ours()) == 3


@each_target
@pytest.mark.parametrize("lost", [0, 1, 2])
def test_redaction_reaches_the_comment(github, desk, target, lost):
    debate(desk)
    sync(desk, target)
    desk.redact(turn=0)
    desk.redact(turn=1)
    del github.comments[1]
    lose_reply(github, lost)
    with suppress(Unavailable):
        sync(desk, target)
    assert sync(desk, target)["synced_count"] == 0
    assert ["Words of" in comment.body for comment in github.comments] == [False, True]
    assert len(desk.events("github.comment_redacted")) == 2


def test_a_turn_erased_while_its_comment_was_in_doubt_is_redacted(github, desk):
    debate(desk)
    lose_reply(github, 1)
    with pytest.raises(Unavailable):
        sync(desk)
    desk.redact(turn=0)
    sync(desk)
    assert ["Words of" in comment.body for comment in github.comments] == [False, True, True]


def test_turns_erased_during_a_sync_do_not_stay_up(github, desk):
    debate(desk)

    def erase(number):
        if number == 1:
            desk.redact(turn=0)
            desk.redact(turn=2)

    github.after = erase
    sync(desk)
    assert ["Words of" in comment.body for comment in github.comments] == [False, True, False]
    assert [method for method, _ in github.requests].count("PATCH") == 1


def test_only_a_posted_comment_binds(github, desk):
    debate(desk)
    for wrong in ("99", "D_missing"):
        with pytest.raises(NotFound):
            sync(desk, wrong)
    lose_reply(github, 2)
    with pytest.raises(Unavailable):
        sync(desk)
    for other in ("8", DISCUSSION):
        with pytest.raises(Refused, match="bound to issue 7 of acme/seeds"):
            sync(desk, other)
    assert len(github.comments) == 1


@pytest.mark.parametrize(
    "words",
    ["@ann `@bob` _@org/team &#64;cy\n<!-- moothall x turn 1 -->", "@<" * 50_000, "🌱\n" * 50_000],
    ids=["mentions", "escapes", "astral"],
)
def test_no_text_mentions_forges_or_overflows(github, desk, words):
    desk.open()
    desk.say("@seat", words, model="@model")
    sync(desk)
    body = github.comments[0].body
    assert not re.search(r"@\w|(?<!\\)&#", body)
    assert body.count("<!--") == 1
    assert len(body.encode("utf-16-le")) <= 2 * 65_536


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ((429, {}, {"Retry-After": 3600}), "3,600 seconds"),
        ((502, "", {}), "502"),
        ((201, [], {}), "URL"),
    ],
)
def test_a_long_wait_or_a_failure_is_not_retried(github, desk, reply, said):
    debate(desk)
    github.canned = [reply]
    with pytest.raises(Unavailable, match=said):
        sync(desk)
    assert len(github.requests) == 1


def test_the_token_is_needed_only_for_a_request_and_never_shown(home, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    with Desk(home) as desk:
        desk.open()
        assert sync(desk)["comment_ids"] == []
        desk.say("Wind")
        with pytest.raises(Refused, match="GITHUB_TOKEN"):
            sync(desk)
    with Desk(home, github_token="a-wrong-one") as desk, pytest.raises(Forbidden) as refusal:
        sync(desk)
    assert "a-wrong-one" not in str(refusal.value)


def test_an_enterprise_server_has_its_own_graphql_path(github, home):
    with Desk(home, github_api_url=f"{github.url}/api/v3/") as desk:
        debate(desk)
        sync(desk, DISCUSSION)
        debate_id = desk.open(id="e").id
        desk.say("Wind", id=debate_id)
        sync(desk, thread_id=debate_id)
    assert {path for _, path in github.requests} == {
        "/api/graphql",
        f"/api/v3/repos/{REPO}/issues/7/comments",
    }


def test_bad_requests_reach_no_server(github, desk, monkeypatch):
    debate(desk)
    for bad in ({"repo": "acme/.."}, {"repo": "a/b/c"}, {"target_type": "pull"}):
        with pytest.raises(InvalidInput):
            sync(desk, **bad)
    with pytest.raises(InvalidInput):
        sync(desk, "7/../8", target_type="issue")
    remote = Caller(Actor(kind="client", name="c", via="http"))
    with pytest.raises(Forbidden):
        desk.execute(
            SyncDebate(id="d", repo=REPO, target_id=DISCUSSION), desk.application.client(remote)
        )
    monkeypatch.setenv("GITHUB_TOOLS_ENABLED", "Off")
    with pytest.raises(Refused, match="switched off"):
        sync(desk)
    assert github.requests == []


def test_an_adopted_binding_goes_on_and_is_redacted(github, desk):
    debate(desk)
    desk.do(commands.CloseDebate, synthesis="Done.")
    old = [github.add(ISSUE, "Old words.", github.login).id for _ in range(2)]
    desk.services.commands.change(
        desk.show().stream,
        ACTOR,
        lambda draft: adopt_binding(
            draft, repo=REPO, target_type="issue", target_id=ISSUE, comment_ids=old
        ),
    )
    desk.redact(turn=1)
    assert sync(desk)["comment_ids"] == [*old, github.comments[2].id]
    assert "REDACTED" in github.comments[1].body
