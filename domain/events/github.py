"""What a debate has published on GitHub. An intent is recorded before the request that it names."""

from typing import Literal

from moothall.domain.events.debate import Event
from moothall.domain.lifecycle import Trigger
from moothall.domain.texts import TextRef

TargetType = Literal["discussion", "issue"]


class GitHubEvent(Event):
    trigger = Trigger.PUBLISH


class SyncStarted(GitHubEvent):
    """From now on any of the first `turns` turns may have a comment, recorded or not."""

    type = "github.sync_started"

    repo: TextRef
    target_type: TargetType
    target_id: str
    discussion_number: int | None = None
    turns: int


class CommentPosted(GitHubEvent):
    """The first one binds the debate to the target of its sync."""

    type = "github.comment_posted"

    index: int
    comment_id: str
    redacted: bool = False
    """The turn was already erased, so the comment holds none of its words."""


class CommentRedacted(GitHubEvent):
    type = "github.comment_redacted"

    index: int


class RatificationStarted(GitHubEvent):
    """The branch did not exist, so from now on one of that name is this debate's."""

    type = "github.ratification_started"

    repo: TextRef
    adr_number: int
    branch: TextRef
    path: TextRef


class PullRequestOpened(GitHubEvent):
    type = "github.pull_request_opened"

    started: int
    """The `seq` of the ratification that this finishes."""
    number: int
    url: TextRef


GITHUB_EVENT_TYPES: dict[str, type[Event]] = {
    event.type: event
    for event in (
        SyncStarted,
        CommentPosted,
        CommentRedacted,
        RatificationStarted,
        PullRequestOpened,
    )
}
