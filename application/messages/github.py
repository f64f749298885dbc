"""What a caller can ask to have done on GitHub, and what each request returns."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from moothall.application.messages.fields import Count, DebateId, Name
from moothall.application.messages.requests import Answer, Command
from moothall.domain.events import InjectionType
from moothall.domain.events.github import TargetType
from moothall.domain.github.sync import NODE_ID, NUMBER, Target
from moothall.domain.scopes import Scope
from moothall.domain.values import Value

_REPO = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*/(?!\.\.?$)[A-Za-z0-9._-]+")
_DISCUSSION_COMMENT = "DC_"


def _repo(value: str) -> str:
    if not _REPO.fullmatch(value):
        raise ValueError("must be OWNER/NAME")
    return value


def _folder(value: str) -> str:
    path = value.strip().replace("\\", "/")
    if re.match("/|[A-Za-z]:", path) or ".." in path or not path.isprintable():
        raise ValueError("must be a relative path inside the repository, with no '..'")
    return "/".join(part for part in path.split("/") if part not in ("", "."))


def _comment_id(value: str) -> str:
    if value.startswith(_DISCUSSION_COMMENT) and NODE_ID.fullmatch(value):
        return value
    # One spelling for each comment, or zeros in front would let it in twice.
    if NUMBER.fullmatch(number := value.lstrip("0")):
        return number
    raise ValueError("must be an issue comment's number, or a node id that begins with DC_")


class GitHubRequest(Command[Answer]):
    needs = Scope.WRITE
    local_only = "GitHub is reached with this machine's token"

    id: DebateId
    repo: Annotated[Name, AfterValidator(_repo)]


class SyncDebate(GitHubRequest["Synced"]):
    """Post each turn that has no comment yet, and blank the comments of erased turns."""

    target_id: Name
    target_type: TargetType = "discussion"

    @property
    def target(self) -> Target:
        return Target(self.repo, self.target_type, self.target_id)


class RatifyDebate(GitHubRequest["Ratified"]):
    """Open a pull request that adds the decision as an architecture decision record."""

    adr_number: Count
    adr_path: Annotated[str, Field(max_length=512), AfterValidator(_folder)] = "docs/adr"


class InterjectComment(GitHubRequest["Interjected"]):
    """Show a comment to every later speaker."""

    target_id: Name
    comment_id: Annotated[Name, AfterValidator(_comment_id)]

    @property
    def target(self) -> Target:
        in_discussion = self.comment_id.startswith(_DISCUSSION_COMMENT)
        return Target(self.repo, "discussion" if in_discussion else "issue", self.target_id)


class Synced(Value):
    id: str
    target_type: TargetType
    target_id: str
    discussion_number: int | None
    posted: int = Field(description="Comments that this call posted, or found unrecorded.")
    redacted: int = Field(description="Comments that this call cleared of erased words.")
    comment_ids: list[str] = Field(description="Every comment so far, by turn.")


class Ratified(Value):
    id: str
    adr_number: int
    adr_path: str
    branch_name: str
    pr_number: int
    pr_url: str


class Interjected(Value):
    id: str
    status: Literal["injected", "already_processed"]
    comment_id: str
    injection_type: InjectionType | None = None
    author: str | None = None
