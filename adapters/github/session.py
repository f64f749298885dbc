"""One command's connection to GitHub."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from moothall.adapters.github.api import Api
from moothall.adapters.github.discussions import DiscussionComments
from moothall.adapters.github.issues import IssueComments
from moothall.adapters.github.pacing import Pacer
from moothall.adapters.github.repositories import RestRepository
from moothall.adapters.settings import Settings
from moothall.application.ports.github import Comments, Repository, Session
from moothall.domain.github.sync import Target

PACER = Pacer()
"""One for the process, since GitHub counts the writes of all its commands together."""


class _Session:
    def __init__(self, api: Api) -> None:
        self._api = api

    def comments(self, target: Target) -> Comments:
        if target.type == "issue":
            return IssueComments(self._api, target)
        return DiscussionComments(self._api, target)

    def repository(self, repo: str) -> Repository:
        return RestRepository(self._api, repo)


@contextmanager
def connect(settings: Settings) -> Iterator[Session]:
    with ExitStack() as cleanup:
        yield _Session(Api(settings.github_api_url, settings.github_token, cleanup, PACER))
