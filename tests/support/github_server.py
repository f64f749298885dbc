"""A stateful GitHub on loopback: one repository, with issue 7, issue 8 and one discussion."""

import hashlib
import json
import re
import threading
from base64 import b64decode, b64encode
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from unittest.mock import patch
from urllib.parse import parse_qsl, unquote, urlsplit

from moothall.adapters.github import session
from moothall.adapters.github.pacing import Pacer
from support.github_schemas import document, model

TOKEN = "loopback-token-0123456789"
REPO, ISSUE, DISCUSSION = "acme/seeds", "7", "D_kwDOseeds"
PAGE = 100


class Failure(Exception):
    def __init__(self, status, message="Not Found", headers=None):
        self.reply = status, document("BasicError", message=message), headers or {}


@dataclass
class Comment:
    number: int
    target: str
    body: str
    author: str
    reply_to: str | None

    @property
    def id(self):
        return f"{'IC' if self.target.isdigit() else 'DC'}_kw{self.number}"


class GitHubServer:
    """While it runs, this process waits for GitHub by the server's clock, which costs no time."""

    def __init__(self):
        self.now = 0.0
        self.times = []
        """When each of `requests` came, by that clock."""
        self._clock = patch.object(session, "PACER", Pacer(lambda: self.now, self._sleep))
        self.login = "hall-keeper"
        self.comments, self.pulls, self.requests = [], [], []
        self.branches = {"trunk": {}}
        self.canned = []
        """Replies to give, in order, instead of carrying a request out."""
        self.after = lambda number: None
        """Called once a request is carried out. If it returns True, no reply is sent."""
        self._numbers = count(1001)
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        self._clock.start()
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        self._clock.stop()

    def _sleep(self, seconds):
        self.now += seconds

    def add(self, target, body, author="visitor", reply_to=None):
        self.comments.append(Comment(next(self._numbers), target, body, author, reply_to))
        return self.comments[-1]

    def ours(self):
        return [comment for comment in self.comments if comment.author == self.login]

    def answer(self, method, url, authorization, body):
        with self._lock:
            parts = urlsplit(url)
            self.requests.append((method, parts.path))
            self.times.append(self.now)
            try:
                if authorization.split()[-1] != TOKEN:
                    raise Failure(401, f"Bad credentials: {authorization}")
                if self.canned:
                    return self.canned.pop(0)
                if parts.path in ("/graphql", "/api/graphql"):
                    reply = 200, self._graphql(body["query"], body.get("variables", {})), {}
                else:
                    path = unquote(parts.path).removeprefix("/api/v3")
                    given = body or dict(parse_qsl(parts.query))
                    reply = 201 if method == "POST" else 200, self._rest(method, path, given), {}
            except Failure as failure:
                reply = failure.reply
            return None if self.after(len(self.requests)) else reply

    def _rest(self, method, path, given):
        routes = {
            "GET /user": self._user,
            "GET ~": lambda _: document("FullRepository", default_branch="trunk"),
            "GET ~/issues/([78])/comments": self._list,
            "POST ~/issues/([78])/comments": self._post,
            r"(?:GET|PATCH) ~/issues/comments/(\d+)": self._get_or_edit,
            "GET ~/git/ref/heads/(.+)": self._ref,
            "POST ~/git/refs": self._create_ref,
            "GET ~/contents/(.+)": self._file,
            "PUT ~/contents/(.+)": self._write,
            "GET ~/pulls": self._list_pulls,
            "POST ~/pulls": self._open_pull,
        }
        for route, handle in routes.items():
            if match := re.fullmatch(
                route.replace("~", f"/repos/{REPO}"), f"{method} {path}", re.I
            ):
                return handle(given, *match.groups())
        raise Failure(404)

    def _user(self, _):
        if self.login.endswith("[bot]"):
            raise Failure(403, "Resource not accessible by integration")
        return document("PublicUser", login=self.login)

    def _issue_comment(self, comment):
        return document(
            "IssueComment",
            id=comment.number,
            node_id=comment.id,
            body=comment.body,
            user=document("SimpleUser", login=comment.author),
            issue_url=f"{self.url}/repos/{REPO}/issues/{comment.target}",
        )

    def _list(self, given, issue):
        size, page = int(given["per_page"]), int(given["page"])
        comments = [comment for comment in self.comments if comment.target == issue]
        return [self._issue_comment(c) for c in comments[size * (page - 1) : size * page]]

    def _post(self, given, issue):
        return self._issue_comment(self.add(issue, _checked(given["body"]), self.login))

    def _get_or_edit(self, given, number):
        for comment in self.comments:
            if comment.id == f"IC_kw{number}":
                comment.body = _checked(given.get("body", comment.body))
                return self._issue_comment(comment)
        raise Failure(404)

    def _ref(self, _, branch):
        if branch not in self.branches:
            raise Failure(404)
        commit = {"type": "commit", "sha": _sha(branch), "url": self.url}
        return document("GitRef", ref=f"refs/heads/{branch}", object=commit)

    def _create_ref(self, given):
        model("ReposOwnerRepoGitRefsPostBody").model_validate(given)
        branch = given["ref"].removeprefix("refs/heads/")
        if branch in self.branches or given["sha"] != _sha("trunk"):
            raise Failure(422, "Reference already exists")
        self.branches[branch] = dict(self.branches["trunk"])
        return self._ref(None, branch)

    def _file(self, given, path):
        text = self.branches.get(given["ref"], {}).get(path)
        if text is None:
            raise Failure(404)
        content = b64encode(text.encode()).decode()
        return document("ContentFile", sha=_sha(text), encoding="base64", content=content)

    def _write(self, given, path):
        model("ReposOwnerRepoContentsPathPutBody").model_validate(given)
        files = self.branches[given["branch"]]
        if path in files and given.get("sha") != _sha(files[path]):
            raise Failure(422, "sha was not supplied")
        files[path] = b64decode(given["content"]).decode()
        return document("FileCommit")

    def _pull(self, shape, number):
        url, body = f"{self.url}/{REPO}/pull/{number}", self.pulls[number - 1]["body"]
        return document(shape, number=number, html_url=url, body=body)

    def _list_pulls(self, given):
        numbers = [n for n, p in enumerate(self.pulls, 1) if f"acme:{p['head']}" == given["head"]]
        return [self._pull("PullRequestSimple", number) for number in numbers]

    def _open_pull(self, given):
        model("ReposOwnerRepoPullsPostBody").model_validate(given)
        unchanged = self.branches[given["head"]] == self.branches[given["base"]]
        if (
            unchanged
            or len(given["title"]) > 256
            or any(p["head"] == given["head"] for p in self.pulls)
        ):
            raise Failure(422, "Validation Failed")
        self.pulls.append(given)
        return self._pull("PullRequest", len(self.pulls))

    def _graphql(self, query, given):
        comments = {comment.id: comment for comment in self.comments}
        if "viewer {" in query:
            return {"data": {"viewer": {"login": self.login}}}
        if "addDiscussionComment" in query and given["discussionId"] == DISCUSSION:
            added = self.add(DISCUSSION, _checked(given["body"]), self.login)
            return {"data": {"addDiscussionComment": {"comment": {"id": added.id}}}}
        if "updateDiscussionComment" in query and given["commentId"] in comments:
            comments[given["commentId"]].body = _checked(given["body"])
            return {"data": {"updateDiscussionComment": {"comment": {"id": given["commentId"]}}}}
        if given.get("id") == DISCUSSION:
            node = self._page(int(given["after"] or 0)) if "comments(" in query else {"number": 12}
            return {"data": {"node": node}}
        if comment := comments.get(given.get("id")):
            node = {
                "body": comment.body,
                "author": comment.author and {"login": comment.author},
                "replyTo": comment.reply_to and {"id": comment.reply_to},
                "discussion": {"id": comment.target},
            }
            return {"data": {"node": node if "on DiscussionComment" in query else {}}}
        missing = {"type": "NOT_FOUND", "path": ["node"], "message": "Could not resolve to a node."}
        return {"data": {"node": None}, "errors": [missing]}

    def _page(self, start):
        top = [c for c in self.comments if c.target == DISCUSSION and not c.reply_to]
        nodes = [
            {
                "id": c.id,
                "body": c.body,
                "viewerDidAuthor": c.author == self.login,
                "author": {"login": c.author},
            }
            for c in top[start : start + PAGE]
        ]
        info = {"hasNextPage": start + PAGE < len(top), "endCursor": str(start + PAGE)}
        return {"comments": {"nodes": nodes, "pageInfo": info}}


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null")
        token = self.headers["Authorization"]
        if reply := self.server.github.answer(self.command, self.path, token, body):
            status, content, headers = reply
            data = json.dumps(content).encode()
            self.send_response(status)
            for name, value in {"Content-Length": len(data), **headers}.items():
                self.send_header(name, str(value))
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(data)

    do_GET = do_POST = do_PUT = do_PATCH = _serve  # noqa: N815

    def log_message(self, *_):
        pass


def _sha(text):
    return hashlib.sha1(text.encode()).hexdigest()


def _checked(body):
    if len(body) > 65_536:
        raise Failure(422, "Body is too long (maximum is 65536 characters)")
    return body
