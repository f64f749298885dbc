"""What publishing needs from the outside: GitHub itself, and the wording of what is sent."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from moothall.application.messages.views import DebateView, Turn
from moothall.domain.github.adr import Adr, PullRequest
from moothall.domain.github.sync import Target


class Comment(NamedTuple):
    id: str
    """The node id."""
    body: str
    author: str | None
    number: int | None = None
    """What the REST API calls an issue's comment."""
    reply_to: str | None = None


class File(NamedTuple):
    sha: str
    text: str | None
    """None if it is too large for GitHub to send."""


class Comments(Protocol):
    """The comments of one issue or discussion."""

    def discussion_number(self) -> int | None: ...

    def all(self) -> Iterator[Comment]:
        """Oldest first, without replies."""

    def is_ours(self, comment: Comment) -> bool:
        """Whether the token's own account wrote this one of `all`."""

    def get(self, comment_id: str) -> Comment:
        """Raises Refused if it was made somewhere else."""

    def post(self, body: str) -> str:
        """Post a comment, and return its node id."""

    def edit(self, comment: Comment, body: str) -> None: ...


class Repository(Protocol):
    def default_branch(self) -> str: ...

    def tip(self, branch: str) -> str | None:
        """The branch's last commit, if the branch exists."""

    def create_branch(self, branch: str, commit: str) -> None: ...

    def file(self, branch: str, path: str) -> File | None: ...

    def write(self, branch: str, path: str, text: str, message: str, over: File | None) -> None: ...

    def pulls(self, branch: str) -> Iterator[tuple[PullRequest, str]]:
        """Each pull request from this branch, open or not, with its description."""

    def open_pull(self, branch: str, base: str, title: str, body: str) -> PullRequest: ...


class Session(Protocol):
    """Needs no token before its first request. Every failure is a MoothallError."""

    def comments(self, target: Target) -> Comments: ...

    def repository(self, repo: str) -> Repository: ...


Connect = Callable[[], AbstractContextManager[Session]]


class AdrPages(NamedTuple):
    file: str
    title: str
    description: str


class Wording(Protocol):
    """Whatever it writes fits GitHub's limits and mentions nobody."""

    def comment(self, debate: DebateView, turn: Turn) -> str: ...

    def adr(self, debate: DebateView, adr: Adr, discussed: str | None) -> AdrPages:
        """Raises Refused if the debate has no decision."""

    def is_marked(self, body: str, debate: DebateView, turn: Turn | None = None) -> bool:
        """Whether it ends in the hidden marker of this turn, or with none, of the debate's ADR."""
