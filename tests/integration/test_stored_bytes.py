"""An audit reads the bytes that are stored now, wherever they are, and harms none of them."""

import shutil
from contextlib import suppress
from pathlib import Path

import pytest

from compatibility.test_stores import STORES, unpack
from moothall.adapters.bootstrap import back_up
from moothall.adapters.settings import load_settings
from moothall.application.messages.agents import AddAgent, ListAgents
from moothall.application.messages.past_states import GetDebateAt, GetEvents, GetPrompt
from moothall.application.messages.queries import ListDebates
from moothall.application.messages.search import Search
from moothall.domain.errors import Damaged, MoothallError
from support.decisions import decide
from support.desk import Desk, bytes_in, database
from support.pages import visitor, words
from support.proofs import checkpoint

PAGE = 2048


@pytest.mark.tampers
def test_an_event_that_became_text_is_damage_at_that_event(desk, moothall):
    decide(desk, "d")
    with database(desk.home, tampering=True) as connection:
        connection.execute(
            "UPDATE events SET state = replace(state, '\"A\"', '\"B\"') WHERE id = 3"
        )
    assert "event 3" in moothall("verify", expect=1).stdout
    assert "event 3" in moothall("replay", "d", expect=1).stderr
    with visitor(desk) as client:
        assert "vent 3" in words(client.get("/debates/d/audit/verify"))


@pytest.mark.parametrize("position", [3, 9])
@pytest.mark.tampers
def test_no_audit_trusts_a_debate_that_was_read_before(desk, position):
    desk.ask(protocol="speed")
    audits = (
        desk.replay,
        lambda: desk.query(GetEvents, id="d"),
        lambda: desk.query(GetDebateAt, id="d", at=2),
        lambda: desk.query(GetPrompt, id="d", index=0),
    )
    assert all(audit() for audit in audits)
    with database(desk.home, tampering=True) as connection:
        assert connection.execute("DELETE FROM events WHERE id = ?", (position,)).rowcount
    for audit in audits:
        with pytest.raises(Damaged):
            audit()
    with visitor(desk) as client:
        assert "rules were kept" not in client.get("/debates/d/audit/verify").text
        assert "As it is stored" not in client.get("/debates/d/audit").text


def answers(desk):
    return [
        desk.query(ListDebates),
        desk.query(ListDebates, status="decided"),
        desk.query(Search, query="plain").hits,
        desk.query(ListAgents),
        *(each for name in "de" for each in (desk.show(name), desk.log(name), desk.replay(name))),
        *map(desk.report, ("decisions", "interventions", "usage", "agreement")),
        desk.say("A", "Said.", id="e", key="k"),
    ]


@pytest.fixture
def small(desk):
    """The bytes of a backup with something in every table."""
    decide(desk, "d", speech="Long. " * 1000)
    desk.open(id="e")
    desk.say("A", "Said.", id="e", key="k")
    desk.say("A", "Erased. " * 1000, id="e")
    desk.redact(id="e", turn=1)
    desk.execute(AddAgent(name="ada", model="offline"))
    checkpoint(desk)
    answers(desk)
    back_up(load_settings(home=desk.home), Path("small.db"))
    return Path("small.db").read_bytes()


def zeroed(data, page):
    return data[: (page - 1) * PAGE] + bytes(PAGE) + data[page * PAGE :]


def test_zeroing_any_page_changes_no_answer_or_fails_verify(desk, small, tmp_path):
    expected, caught = answers(desk), set()
    pages = range(1, len(small) // PAGE + 1)
    for page in pages:
        (home := tmp_path / f"page{page}").mkdir()
        (home / "moothall.db").write_bytes(zeroed(small, page))
        caught.add(page)
        with suppress(MoothallError), Desk(home) as copy:
            if copy.verify().ok:
                caught.remove(page)
        if page not in caught:
            with Desk(home) as copy:
                assert answers(copy) == expected, page
    assert len(caught) > 40


def test_a_backup_with_a_zeroed_index_is_not_restored(desk, small, moothall, tmp_path):
    with database(desk.home) as connection:
        query = "SELECT rootpage FROM sqlite_master WHERE name = 'states_by_status'"
        ((page,),) = connection.execute(query)
    Path("bad.db").write_bytes(zeroed(small, page))
    refused = moothall("restore", "bad.db", expect=1, MOOTHALL_HOME=str(tmp_path / "new"))
    assert "damaged" in refused.stderr


def test_a_store_that_lost_its_database_fails_against_its_own_checkpoint(home, moothall):
    with Desk(home) as desk:
        desk.open()
        checkpoint(desk)
    assert "last checkpoint that this store signed" in moothall("verify").stdout
    (home / "moothall.db").unlink()
    assert "last checkpoint" in " ".join(moothall("verify", expect=1).stdout.split())


@pytest.mark.parametrize("copied", ["at rest", "in use", "from the release"])
def test_a_read_only_copy_can_be_audited_and_is_left_as_it_was(home, moothall, tmp_path, copied):
    copy = tmp_path / "copy"
    if copied == "from the release":
        unpack(next(folder for folder in STORES if folder.name == "v1"), copy)
    else:
        with Desk(home) as desk:
            decide(desk, "d")
            checkpoint(desk)
            shutil.copytree(home, tmp_path / "in use")
        shutil.copytree(home, tmp_path / "at rest")
        (tmp_path / copied).rename(copy)
    for path in [copy, *copy.rglob("*")]:
        path.chmod(0o555 if path.is_dir() else 0o444)
    before = sorted(copy.rglob("*")), bytes_in(copy)
    moothall.environment["MOOTHALL_HOME"] = str(copy)
    assert "Intact" in moothall("verify").stdout
    assert moothall.json("show", "d")["status"] == "decided"
    assert moothall.json("replay", "d")["ok"]
    assert '"d"' in moothall("report", "decisions", "--json").stdout
    assert "read-only" in moothall("redact", "d", "0", "--reason", "private", expect=2).stderr
    assert (sorted(copy.rglob("*")), bytes_in(copy)) == before


def test_an_export_never_lands_on_the_stores_own_files(desk, moothall):
    desk.open()
    checkpoint(desk)
    Path("link").symlink_to(desk.home / "moothall.db")
    Path("hard").hardlink_to(desk.home / "notary/signing.key")
    moothall("backup", "saved.db")
    own = ("moothall.db", "moothall.db-wal", "moothall.db-journal", "notary/signing.key")
    for path in (*(desk.home / name for name in own), "link", "hard", "saved.db"):
        assert "own file" in moothall("export", "d", "-o", path, expect=2).stderr


def test_a_run_leaves_no_lock_file(desk):
    desk.ask(models=["offline"])
    assert list(desk.home.glob("runs/*")) == []
