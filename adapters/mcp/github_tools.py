"""The three GitHub tools."""

from moothall.adapters.mcp.tool import BlockingTool, Result, Session
from moothall.adapters.settings import load_settings
from moothall.application.messages.fields import M, parse
from moothall.application.messages.github import InterjectComment, RatifyDebate, SyncDebate
from moothall.domain.errors import Refused


class _GitHubTool(BlockingTool):
    reaches_out = True

    thread_id: str
    repo: str

    def command(self, kind: type[M], *unused: str) -> M:
        if not load_settings().github_tools_enabled:
            raise Refused("The GitHub tools are switched off by GITHUB_TOOLS_ENABLED.")
        return parse(kind, id=self.thread_id, **self.model_dump(exclude={"thread_id", *unused}))


class SyncToGitHub(_GitHubTool):
    """Post each unposted turn as a comment. repo: owner/name. target_id: a discussion's node id,
    or an issue's number."""

    name = "github_sync_debate"
    sends = SyncDebate

    target_id: str
    target_type: str = "discussion"

    def run(self, session: Session) -> Result:
        synced = session.send(self.command(SyncDebate))
        return {
            "thread_id": self.thread_id,
            "synced_count": synced.posted,
            **synced.model_dump(include={"comment_ids", "target_type", "target_id"}),
            **({"discussion_number": synced.discussion_number} if synced.posted else {}),
        }


class RatifyRfc(_GitHubTool):
    """Open a pull request that adds a finished thread's decision as an ADR."""

    name = "ratify_rfc"
    sends = RatifyDebate

    adr_number: int
    target_id: str | None = None
    adr_path: str = "docs/adr/"

    def run(self, session: Session) -> Result:
        command = self.command(RatifyDebate, "target_id")  # debate-hall ignores it too
        ratified = session.send(command)
        return {"thread_id": self.thread_id, **ratified.model_dump(exclude={"id"})}


class HumanInterject(_GitHubTool):
    """Add a GitHub comment to an active thread, as context for later speakers."""

    name = "human_interject"
    sends = InterjectComment

    target_id: str
    comment_id: str

    def run(self, session: Session) -> Result:
        taken = session.send(self.command(InterjectComment))
        return {"thread_id": self.thread_id, **taken.model_dump(exclude={"id"})}
