from contextlib import suppress

import pytest

from moothall.application.messages import commands
from moothall.domain.errors import AlreadyExists, InvalidInput, Refused, Unavailable
from support.desk import bytes_in
from support.github_server import REPO
from support.publisher import debate, lose_reply, ratify, sync

BRANCH, PATH = "adr/007-cafe-for-ann", "docs/adr/ADR-007-cafe-for-ann.md"


@pytest.fixture
def decided(github, desk):
    debate(desk, topic="Café for @ann?")
    desk.do(commands.CloseDebate, synthesis="Open on Sundays, @bob.")
    return desk


def test_a_decision_becomes_one_pull_request(github, decided):
    sync(decided)
    result = ratify(decided)
    assert result == {
        "thread_id": "d",
        "adr_number": 7,
        "adr_path": PATH,
        "branch_name": BRANCH,
        "pr_number": 1,
        "pr_url": f"{github.url}/{REPO}/pull/1",
    }
    text = github.branches[BRANCH][PATH]
    assert text.startswith("# ADR-007: ")
    assert "Open on Sundays" in text
    assert f"{REPO}#7" in text
    assert github.pulls[0]["title"] == "ADR-007: Café for @\u200bann?"
    requests = len(github.requests)
    assert ratify(decided) == result
    assert len(github.requests) == requests
    assert decided.verify().ok


@pytest.mark.parametrize("first", range(1, 8))
@pytest.mark.parametrize("second", [0, 1, 5, 6, 7])
def test_a_half_made_one_is_finished(github, decided, first, second):
    lose_reply(github, first)
    with pytest.raises(Unavailable):
        ratify(decided)
    lose_reply(github, second)
    with suppress(Unavailable):
        ratify(decided)
    lose_reply(github, 0)
    assert ratify(decided)["pr_number"] == len(github.pulls) == 1
    assert {name: list(files) for name, files in github.branches.items()} == {
        "trunk": [],
        BRANCH: [PATH],
    }


def test_a_half_made_file_loses_what_was_erased_since(github, decided):
    lose_reply(github, 6)
    with pytest.raises(Unavailable):
        ratify(decided)
    assert "Sundays" in github.branches[BRANCH][PATH]
    decided.redact(section="synthesis")
    ratify(decided)
    assert "Sundays" not in github.branches[BRANCH][PATH]


@pytest.mark.parametrize("theirs", [{BRANCH: {}}, {"trunk": {PATH: "Theirs."}}])
def test_the_work_of_others_is_left_alone(github, decided, theirs):
    github.branches |= theirs
    for _ in range(2):
        with pytest.raises(AlreadyExists):
            ratify(decided)
    assert {method for method, _ in github.requests} == {"GET"}


def test_the_names_are_erased_with_the_topic(decided):
    ratify(decided)
    decided.redact(section="topic")
    assert ratify(decided)["branch_name"] == "[erased]"
    assert b"cafe-for" not in bytes_in(decided.home)
    assert decided.verify().ok


def test_refusals_need_no_request(github, desk):
    debate(desk)
    with pytest.raises(Refused, match="no decision"):
        ratify(desk)
    for path in ("/etc", "C:\\adr", "docs/../..", "\\\\share"):
        with pytest.raises(InvalidInput):
            ratify(desk, adr_path=path)
    assert github.requests == []
