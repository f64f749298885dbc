"""What GitHub's "Best practices for using the REST API" asks, by the loopback server's clock."""

from itertools import pairwise

import pytest

from moothall.application.messages import commands
from moothall.domain.errors import Forbidden, Refused, Unavailable
from support.github_server import DISCUSSION, ISSUE
from support.publisher import TARGETS, debate, ratify, sync

pytestmark = pytest.mark.usefixtures("github")

TOO_QUICKLY = "was submitted too quickly"
FAR_RESET = {"X-RateLimit-Remaining": 4000, "X-RateLimit-Reset": 9_999_999_999}
NAMING_NO_TIME = [
    (ISSUE, (429, {}, {})),
    (ISSUE, (403, {"message": "You have exceeded a secondary rate limit."}, FAR_RESET)),
    (ISSUE, (403, {"message": TOO_QUICKLY}, {})),
    (ISSUE, (422, {"message": "Validation Failed", "errors": [{"message": TOO_QUICKLY}]}, {})),
    (ISSUE, (422, {"message": "Unprocessable Entity", "errors": [TOO_QUICKLY]}, {})),
    (DISCUSSION, (200, {"errors": [{"type": "UNPROCESSABLE", "message": TOO_QUICKLY}]}, {})),
    (DISCUSSION, (200, {"errors": [{"type": "RATE_LIMITED", "message": "Later"}]}, {})),
]


def gaps(times):
    return [later - earlier for earlier, later in pairwise(times)]


@pytest.mark.parametrize("target", TARGETS)
def test_comments_are_a_second_apart(github, desk, target):
    debate(desk)
    sync(desk, target)
    assert github.times[-3:] == [0, 1, 2]


def test_every_kind_of_write_waits_across_commands_and_no_read_does(github, desk):
    debate(desk)
    sync(desk)
    desk.redact(turn=0)
    sync(desk)
    desk.do(commands.CloseDebate, synthesis="Done.")
    ratify(desk)
    methods = [method for method, _ in github.requests[1:]]
    waits = set(zip(methods, gaps(github.times), strict=True))
    assert waits == {("GET", 0), ("POST", 1), ("PATCH", 1), ("PUT", 1)}


def test_a_write_after_a_pause_does_not_wait(github, desk):
    debate(desk)
    sync(desk)
    github.now = 10
    desk.say("Wind")
    sync(desk)
    assert github.times[-1] == 10


@pytest.mark.parametrize(("target", "reply"), NAMING_NO_TIME)
def test_a_limit_that_names_no_time_is_given_a_minute(github, desk, target, reply):
    debate(desk)
    github.canned = [reply]
    assert sync(desk, target)["synced_count"] == len(github.comments) == 3
    assert github.times[:2] == [0, 60]


@pytest.mark.parametrize(("target", "reply"), NAMING_NO_TIME)
def test_a_limit_that_outlasts_the_minute_ends_the_command(github, desk, target, reply):
    debate(desk)
    github.canned = [reply] * 2
    with pytest.raises(Unavailable, match="rate limit is reached; try again in 120 seconds"):
        sync(desk, target)
    assert github.times == [0, 60]
    assert sync(desk, target)["synced_count"] == len(github.comments) == 3


@pytest.mark.parametrize(
    ("reply", "wait"),
    [
        ((403, {"message": "Slow down"}, {"Retry-After": 2}), 2),
        ((403, {}, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 1}), 1),
    ],
)
def test_a_named_time_is_waited_out_but_not_for_ever(github, desk, reply, wait):
    debate(desk)
    github.canned = [reply] * 8
    with pytest.raises(Unavailable, match="rate limit"):
        sync(desk, DISCUSSION)
    assert gaps(github.times) == [wait] * 5
    assert sync(desk, DISCUSSION)["synced_count"] == 3


@pytest.mark.parametrize(("status", "error"), [(403, Forbidden), (422, Refused)])
def test_another_refusal_with_the_same_status_is_not_retried(github, desk, status, error):
    debate(desk)
    github.canned = [(status, {"message": "Failed", "errors": ["issue is locked"]}, FAR_RESET)]
    with pytest.raises(error, match="issue is locked"):
        sync(desk)
    assert github.times == [0]
