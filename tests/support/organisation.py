"""Workspaces, and callers as a server would identify them."""

from moothall.application.messages.api_keys import CreateApiKey
from moothall.application.messages.fields import parse
from moothall.application.messages.requests import Query
from moothall.application.messages.run import Accepted
from moothall.application.messages.sessions import Identity, Session
from moothall.application.messages.workspaces import CreateWorkspace, GrantAccess


class Member:
    """Calling it sends a request through the door, as whoever holds the credential now is."""

    def __init__(self, desk, credential=None):
        self.desk, self.credential = desk, credential

    @property
    def client(self):
        application = self.desk.application
        if self.credential is None:
            return self.desk.client
        return application.client(application.authenticate(self.credential))

    def __call__(self, kind, **fields):
        request = parse(kind, **fields)
        if isinstance(request, Query):
            return self.client.query(request)
        answer = self.desk.execute(request, self.client)
        return answer.receipt if isinstance(answer, Accepted) else answer


def workspaces(desk, *names):
    for name in names:
        desk.execute(parse(CreateWorkspace, name=name))


def with_key(desk, name, workspace=None, scope="write"):
    made = desk.execute(parse(CreateApiKey, name=name, workspace=workspace, scope=scope))
    return Member(desk, made.key)


def identity(name, *groups, **changes):
    said = {"subject": f"sub-{name[::-1]}", "email": f"{name.split()[0].lower()}@corp.example"}
    return parse(
        Identity,
        **said | {"issuer": "https://id.example", "name": name, "groups": groups} | changes,
    )


def signed_in(desk, name, workspace="default", scope="write"):
    group = f"{workspace}-{scope}"
    desk.execute(parse(GrantAccess, workspace=workspace, group=group, scope=scope))
    return Member(desk, Session(desk.application.sign_in(identity(name, group)).token))
