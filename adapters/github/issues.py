"""An issue's comments, over REST."""

from collections.abc import Iterator
from functools import cached_property
from itertools import count

from moothall.adapters.github.api import Api
from moothall.adapters.github.replies import Account, NodeId, Reply
from moothall.application.ports.github import Comment
from moothall.domain.errors import Forbidden, Refused
from moothall.domain.github.sync import Target

PAGE_SIZE = 100


class _Posted(Reply):
    node_id: NodeId


class _Comment(_Posted):
    id: int
    body: str | None = None
    user: Account | None = None
    issue_url: str = ""

    def plain(self) -> Comment:
        return Comment(
            self.node_id, self.body or "", self.user.login if self.user else None, self.id
        )


class _Viewer(Reply):
    viewer: Account


class IssueComments:
    def __init__(self, api: Api, target: Target) -> None:
        self._api = api
        self._target = target
        self._issues = f"/repos/{target.repo}/issues"
        self._list = f"{self._issues}/{target.id}/comments"

    def discussion_number(self) -> None:
        return None

    def all(self) -> Iterator[Comment]:
        for page in count(1):
            params = {"per_page": PAGE_SIZE, "page": page}
            found = self._api.rest(list[_Comment], "GET", self._list, params=params)
            yield from (comment.plain() for comment in found)
            if len(found) < PAGE_SIZE:
                return

    def is_ours(self, comment: Comment) -> bool:
        return comment.author == self._login

    def get(self, comment_id: str) -> Comment:
        found = self._api.rest(_Comment, "GET", f"{self._issues}/comments/{comment_id}")
        if not found.issue_url.endswith(f"/issues/{self._target.id}"):
            raise Refused(f"The comment {comment_id} was not made on {self._target}.")
        return found.plain()

    def post(self, body: str) -> str:
        return self._api.rest(_Posted, "POST", self._list, json={"body": body}).node_id

    def edit(self, comment: Comment, body: str) -> None:
        path = f"{self._issues}/comments/{comment.number}"
        self._api.rest(Reply, "PATCH", path, json={"body": body})

    @cached_property
    def _login(self) -> str:
        try:
            return self._api.rest(Account, "GET", "/user").login
        except Forbidden:  # an app's token, such as that of Actions, has no user
            login = self._api.graphql(_Viewer, "query { viewer { login } }").viewer.login
            return login.removesuffix("[bot]") + "[bot]"
