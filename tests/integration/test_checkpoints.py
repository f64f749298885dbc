import hashlib
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import rfc8785

from moothall.adapters.store.tree_rows import TreeRows
from moothall.application.audit import merkle_projection
from moothall.domain.errors import Damaged, Refused
from support.desk import Desk, database
from support.proofs import against, bundle_of, checkpoint, key_of

LAST = "(SELECT originator_id FROM events ORDER BY id DESC LIMIT 1)"


@pytest.fixture
def note(desk):
    desk.open(id="other")
    desk.open("fixed")
    desk.say("Wind")
    return checkpoint(desk).note


def rewrite(db):
    prev = None
    rows = db.execute(f"SELECT id, state FROM events WHERE originator_id = {LAST} ORDER BY id")
    for position, state in rows.fetchall():
        event = json.loads(state) | {"prev": prev}
        event["actor"]["name"] = "someone else"
        state = rfc8785.dumps(event)
        prev = hashlib.sha256(state).hexdigest()
        db.execute("UPDATE events SET state = ?, hash = ? WHERE id = ?", (state, prev, position))
    db.execute(f"UPDATE heads SET head = ? WHERE stream = {LAST}", (prev,))


def cut_tail(db):
    db.execute("DELETE FROM events WHERE id = (SELECT max(id) FROM events)")
    last = "SELECT originator_version, hash, id FROM events ORDER BY id DESC LIMIT 1"
    db.execute(f"UPDATE heads SET (length, head, position) = ({last}) WHERE stream = {LAST}")


def delete_debate(db):
    for table, column in (("heads", "stream"), ("texts", "stream"), ("events", "originator_id")):
        db.execute(f"DELETE FROM {table} WHERE {column} = {LAST}")


@pytest.mark.parametrize("tamper", [rewrite, cut_tail, delete_debate])
def test_what_the_chain_cannot_show_fails_against_a_checkpoint(desk, note, tamper):
    key = key_of(desk)
    with database(desk.home, tampering=True) as db:
        tamper(db)

    def refused():
        assert "events" in against(desk, note, key).problem
        assert desk.services.checkpoints.is_behind()
        for sign in (checkpoint, lambda desk: bundle_of(desk, "other")):
            with pytest.raises(Damaged, match="Nothing was signed"):
                sign(desk)

    refused()  # although the stored tree still has the signed root
    desk.rebuild()
    assert desk.verify("other").ok
    assert "last checkpoint" in desk.verify().problems[0].problem
    refused()
    for name in "abc":
        desk.open(id=name)
    refused()

    new_key = desk.services.checkpoints.start_new_origin()
    assert new_key == key_of(desk)
    assert new_key.split("+")[0] != key.split("+")[0]
    assert not desk.services.checkpoints.is_behind()
    assert against(desk, checkpoint(desk).note, new_key).authentic
    assert {note, key + "\n"} < {p.read_text("utf-8") for p in (desk.home / "notary").iterdir()}


def test_a_checkpoint_holds_through_growth_redaction_and_rebuild(desk, monkeypatch):
    monkeypatch.setattr(merkle_projection.MERKLE_TREE, "batch", 2)
    notes = [checkpoint(desk).note]
    steps = (desk.open, lambda: desk.say("A"), lambda: desk.redact(turn=0), desk.rebuild)
    for step in steps:
        step()
        notes.append(checkpoint(desk).note)
        assert all(against(desk, note, key_of(desk)).authentic for note in notes)
    assert notes[-1] == notes[-2]


def test_only_the_key_given_authenticates(desk, note, tmp_path):
    with Desk(tmp_path / "elsewhere") as stranger:
        assert not against(desk, note, key_of(stranger)).ok
    found = against(desk, note, None)
    assert (found.ok, found.authentic) == (True, False)
    assert not against(desk, note, "").ok
    statement = json.loads(bundle_of(desk))["statement"]
    assert "does not give an origin" in against(desk, statement, key_of(desk)).problem


def test_an_editor_does_not_spoil_a_checkpoint(desk, note):
    saved = "\ufeff  " + note.replace("\n", "\r\n  ")
    assert against(desk, saved, key_of(desk)).authentic


@pytest.mark.tampers
def test_an_altered_text_fails_against_a_checkpoint(desk, note):
    with database(desk.home) as db:
        db.execute("UPDATE texts SET body = 'Other.' WHERE body = 'Some words.'")
    assert "commitment" in against(desk, note, key_of(desk)).problem
    with pytest.raises(Damaged, match="the debate is damaged"):
        bundle_of(desk)


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE tree_nodes SET hash = zeroblob(32)",
        "UPDATE tree_nodes SET hash = 'words' WHERE number = 2",
        "DELETE FROM tree_nodes WHERE number = 2",
        "UPDATE tree_leaves SET position = 'p' || position",
        "UPDATE tree_leaves SET number = -1 - number",
        "DELETE FROM tree_leaves",
    ],
)
def test_a_damaged_tree_is_caught_never_signed_and_rebuilt(desk, note, change):
    with database(desk.home) as db:
        db.execute(change)
    assert "Merkle tree" in desk.verify().problems[0].problem
    with pytest.raises(Damaged):
        bundle_of(desk)
    assert not desk.services.checkpoints.is_behind()
    desk.rebuild()
    assert checkpoint(desk).note == note
    assert desk.verify().ok


def test_a_checkpoint_reads_only_the_edge_of_the_tree(desk, monkeypatch):
    desk.open(max_turns=100)
    for _ in range(100):
        desk.say("A")
    size, read, node = checkpoint(desk).size, [], TreeRows.node
    monkeypatch.setattr(TreeRows, "node", lambda self, n: read.append(n) or node(self, n))
    desk.open(id="next")
    assert checkpoint(desk).size > size
    assert len(read) <= 3 * size.bit_length()


def test_simultaneous_first_uses_make_one_private_key(home):
    def sign(_):
        with Desk(home) as desk:
            return checkpoint(desk).note

    Desk(home).__exit__()
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(sign, range(4)))) == 1
    assert (home / "notary/signing.key").stat().st_mode & 0o777 == 0o600


@pytest.mark.tampers
def test_a_lost_key_or_spoilt_last_checkpoint_stops_signing(desk, note):
    next(desk.home.glob("notary/*.checkpoint")).write_text("")
    with pytest.raises(Damaged, match="last checkpoint"):
        checkpoint(desk)
    (desk.home / "notary/signing.key").unlink()
    with pytest.raises(Refused, match="missing or damaged"):
        checkpoint(desk)
