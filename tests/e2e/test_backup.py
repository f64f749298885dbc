from pathlib import Path

import pytest

from support.desk import Desk, database


@pytest.fixture
def backed_up(moothall):
    """The backup is taken while the store is open and its last turn is only in the WAL."""
    with Desk(moothall.home) as desk:
        desk.open()
        desk.say("A", "Before.")
        moothall("backup", "saved.db")
        desk.redact(turn=0)


def contents(home):
    with Desk(home) as desk:
        assert desk.verify().ok
        return [turn.content for turn in desk.show().transcript]


def test_a_backup_restores_into_a_new_store_but_not_silently_over_one(
    moothall, backed_up, tmp_path
):
    moothall("restore", "saved.db", MOOTHALL_HOME=str(tmp_path / "new"))
    assert contents(tmp_path / "new") == ["Before."]
    assert "--yes" in moothall("restore", "saved.db", expect=2).stderr
    assert "already exists" in moothall("backup", "saved.db", expect=2).stderr
    assert contents(moothall.home) == ["[erased]"]


def test_going_back_past_a_checkpoint_needs_a_new_origin(moothall, backed_up):
    before = moothall("checkpoint").stdout
    assert "--new-origin" in moothall("restore", "saved.db", "--yes", expect=2).stderr
    assert "erased since" in moothall("restore", "saved.db", "--new-origin").stderr
    assert contents(moothall.home) == ["Before."]
    assert moothall("checkpoint").stdout.splitlines()[0] != before.splitlines()[0]


def test_a_ruined_store_is_restored_and_a_damaged_backup_is_refused(moothall, backed_up):
    (moothall.home / "moothall.db").write_text("ruined " * 1000)
    moothall("restore", "saved.db", "--yes")
    with database(moothall.home) as connection:
        connection.execute("UPDATE texts SET body = 'Forged.' WHERE body = 'Before.'")
    moothall("backup", "forged.db")
    Path("junk.db").write_text("junk " * 1000)
    for file in ("forged.db", "junk.db"):
        assert "damaged" in moothall("restore", file, "--yes", expect=1).stderr


def test_a_file_exported_since_the_backup_is_still_reached_by_a_redaction(moothall, backed_up):
    moothall("export", "d", "--format", "html", "-o", "later.html")
    assert "nightly batch" in Path("later.html").read_text("utf-8")
    moothall("restore", "saved.db", "--yes")
    moothall("redact", "d", "--section", "topic", "--reason", "private")
    assert "nightly batch" not in Path("later.html").read_text("utf-8")
