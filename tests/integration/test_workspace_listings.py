"""Listing for a member of several workspaces, which has a query of its own, on both databases."""

import pytest

from moothall.application.messages.caller import Caller
from moothall.application.messages.queries import ListDebates
from moothall.domain.scopes import Scope
from support.desk import ACTOR, Desk
from support.organisation import workspaces


@pytest.mark.parametrize("on_postgres", [False, True])
def test_pages_merge_the_members_workspaces_newest_first(home, request, on_postgres):
    url = request.getfixturevalue("database_url") if on_postgres else None
    with Desk(home, database_url=url) as desk:
        workspaces(desk, "a", "b", "c")
        for name in ("a1", "b1", "c1", "b2", "a2", "c2"):
            desk.open(id=name, workspace=name[0])
        for name in ("b1", "c2"):
            desk.force_close(id=name)
        scopes = dict.fromkeys("ab", Scope.READ)
        member = desk.application.client(Caller(ACTOR, scope=None, workspaces=scopes))
        first = member.query(ListDebates(limit=3))
        second = member.query(ListDebates(limit=3, page_token=first.next_page_token))
        closed = member.query(ListDebates(status="force_closed"))
    pages = [[debate.id for debate in page.debates] for page in (first, second, closed)]
    assert pages == [["a2", "b2", "b1"], ["a1"], ["b1"]]
