"""A discussion's comments, over GraphQL."""

from collections.abc import Iterator
from typing import Any, TypeVar

from pydantic import AliasPath, Field

from moothall.adapters.github.api import Api
from moothall.adapters.github.replies import Account, Node, NodeId, Reply, read_as
from moothall.application.ports.github import Comment
from moothall.domain.errors import NotFound, Refused
from moothall.domain.github.sync import Target

R = TypeVar("R", bound=Reply)

_NUMBER = "query($id: ID!) { node(id: $id) { ... on Discussion { number } } }"
_LIST = """query($id: ID!, $after: String) { node(id: $id) { ... on Discussion {
  comments(first: 100, after: $after) {
    nodes { id body viewerDidAuthor author { login } }
    pageInfo { hasNextPage endCursor }
  }
} } }"""
_GET = """query($id: ID!) { node(id: $id) { ... on DiscussionComment {
  body author { login } replyTo { id } discussion { id }
} } }"""
_POST = """mutation($discussionId: ID!, $body: String!) {
  addDiscussionComment(input: {discussionId: $discussionId, body: $body}) { comment { id } }
}"""
_EDIT = """mutation($commentId: ID!, $body: String!) {
  updateDiscussionComment(input: {commentId: $commentId, body: $body}) { comment { id } }
}"""


def _at(*path: str) -> Any:
    return Field(validation_alias=AliasPath(*path))


class _Said(Reply):
    body: str
    author: Account | None = None

    def plain(self, comment_id: str, reply_to: Node | None = None) -> Comment:
        author = self.author.login if self.author else None
        return Comment(comment_id, self.body, author, reply_to=reply_to.id if reply_to else None)


class _Listed(_Said, Node):
    ours: bool = _at("viewerDidAuthor")


class _Fetched(_Said):
    reply_to: Node | None = Field(None, validation_alias="replyTo")
    discussion: Node | None = None


class _Discussion(Reply):
    number: int


class _Lookup(Reply):
    node: dict[str, Any] | None


class _Page(Reply):
    comments: list[_Listed | None] = _at("comments", "nodes")
    more: bool = _at("comments", "pageInfo", "hasNextPage")
    cursor: str | None = _at("comments", "pageInfo", "endCursor")


class _Posted(Reply):
    id: NodeId = _at("addDiscussionComment", "comment", "id")


class _Edited(Reply):
    id: NodeId = _at("updateDiscussionComment", "comment", "id")


class DiscussionComments:
    def __init__(self, api: Api, target: Target) -> None:
        self._api = api
        self._target = target
        self._ours: set[str] = set()

    def discussion_number(self) -> int:
        return self._node(_Discussion, _NUMBER, "discussion", self._target.id).number

    def all(self) -> Iterator[Comment]:
        cursor, more = None, True
        while more:
            page = self._node(_Page, _LIST, "discussion", self._target.id, after=cursor)
            for comment in filter(None, page.comments):
                if comment.ours:
                    self._ours.add(comment.id)
                yield comment.plain(comment.id)
            cursor, more = page.cursor, page.more

    def is_ours(self, comment: Comment) -> bool:
        return comment.id in self._ours

    def get(self, comment_id: str) -> Comment:
        found = self._node(_Fetched, _GET, "discussion comment", comment_id)
        if found.discussion is None or found.discussion.id != self._target.id:
            raise Refused(f"The comment {comment_id} was not made in {self._target}.")
        return found.plain(comment_id, found.reply_to)

    def post(self, body: str) -> str:
        return self._api.graphql(_Posted, _POST, discussionId=self._target.id, body=body).id

    def edit(self, comment: Comment, body: str) -> None:
        self._api.graphql(_Edited, _EDIT, commentId=comment.id, body=body)

    def _node(self, shape: type[R], query: str, noun: str, node_id: str, **more: object) -> R:
        # A node of another type comes back as an empty object.
        node = self._api.graphql(_Lookup, query, id=node_id, **more).node
        if not node:
            raise NotFound(f"GitHub has no {noun} with the node id {node_id}.")
        return read_as(shape, node)
