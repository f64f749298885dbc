"""A repository's branches, files and pull requests, over REST."""

from base64 import b64decode, b64encode
from collections.abc import Iterator
from typing import TypeVar
from urllib.parse import quote

from pydantic import AliasPath, Field

from moothall.adapters.github.api import Api
from moothall.adapters.github.replies import Reply
from moothall.application.ports.github import File
from moothall.domain.errors import NotFound
from moothall.domain.github.adr import PullRequest

R = TypeVar("R", bound=Reply)


class _Repository(Reply):
    default_branch: str


class _Ref(Reply):
    commit: str = Field(validation_alias=AliasPath("object", "sha"))


class _File(Reply):
    sha: str
    encoding: str = "none"
    content: str = ""


class _Pull(Reply):
    number: int
    html_url: str
    body: str | None = None

    def plain(self) -> PullRequest:
        return PullRequest(self.number, self.html_url)


class RestRepository:
    def __init__(self, api: Api, repo: str) -> None:
        self._api = api
        self._owner = repo.partition("/")[0]
        self._root = f"/repos/{repo}"

    def default_branch(self) -> str:
        return self._api.rest(_Repository, "GET", self._root).default_branch

    def tip(self, branch: str) -> str | None:
        ref = self._find(_Ref, f"git/ref/heads/{branch}")
        return ref.commit if ref else None

    def create_branch(self, branch: str, commit: str) -> None:
        ref = {"ref": f"refs/heads/{branch}", "sha": commit}
        self._api.rest(Reply, "POST", self._url("git/refs"), json=ref)

    def file(self, branch: str, path: str) -> File | None:
        found = self._find(_File, f"contents/{path}", ref=branch)
        if found is None:
            return None
        text = b64decode(found.content).decode(errors="replace")
        return File(found.sha, text if found.encoding == "base64" else None)

    def write(self, branch: str, path: str, text: str, message: str, over: File | None) -> None:
        commit = {
            "branch": branch,
            "message": message,
            "content": b64encode(text.encode()).decode(),
        }
        replaced = {"sha": over.sha} if over else {}
        self._api.rest(Reply, "PUT", self._url(f"contents/{path}"), json=commit | replaced)

    def pulls(self, branch: str) -> Iterator[tuple[PullRequest, str]]:
        params = {"head": f"{self._owner}:{branch}", "state": "all"}
        for pull in self._api.rest(list[_Pull], "GET", self._url("pulls"), params=params):
            yield pull.plain(), pull.body or ""

    def open_pull(self, branch: str, base: str, title: str, body: str) -> PullRequest:
        pull = {"head": branch, "base": base, "title": title, "body": body}
        return self._api.rest(_Pull, "POST", self._url("pulls"), json=pull).plain()

    def _find(self, shape: type[R], path: str, **params: str) -> R | None:
        try:
            return self._api.rest(shape, "GET", self._url(path), params=params)
        except NotFound:
            return None

    def _url(self, path: str) -> str:
        return f"{self._root}/{quote(path)}"
