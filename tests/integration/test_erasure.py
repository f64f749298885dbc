import asyncio
import json
import random
from pathlib import Path

import pytest

from moothall.adapters.exports.tracked_files import save_decision, save_export
from moothall.adapters.formats.debate_hall.folders import decisions_folder
from moothall.adapters.formats.debate_hall.importing import import_folder
from moothall.adapters.formats.export import ExportDebate, Format
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import CloseDebate
from moothall.application.messages.erasure import RedactMatching
from moothall.application.messages.fields import parse
from moothall.domain.errors import InvalidInput, NotFound
from support.decisions import put_file
from support.desk import ACTOR, Desk, bytes_in, database, dump
from support.model_server import sensible
from support.publisher import debate, sync
from support.state_files import TRIAD, save, thread

SECRET = "zebra4711"
REWRITTEN = [format_ for format_ in Format if format_ not in (Format.BUNDLE, Format.SARIF)]


def assert_gone(desk):
    """From the store and the project's folder, names included, and for good."""
    for _ in range(2):
        names = " ".join(str(path.relative_to(Path.cwd())) for path in Path.cwd().rglob("*"))
        left = bytes_in(desk.home) + bytes_in(Path.cwd()) + names.encode()
        assert b"zebra" not in left.lower()
        assert desk.verify().ok
        desk.rebuild()


def publish(desk, name="d", topic="Plain matter"):
    """A decision file, and an export in each format."""
    desk.open(id=name, topic=topic)
    desk.say("Wind", f"It is {SECRET}.", id=name, key=name)
    desk.do(CloseDebate, id=name, synthesis="Done.")
    requests = [ExportDebate(id=name, format=format_) for format_ in REWRITTEN]
    exports = [save_export(desk.client, request, Path.cwd(), inside=True) for request in requests]
    return [*exports, save_decision(desk.client, name)]


def match(desk, text, **fields):
    return desk.services.matcher.execute(parse(RedactMatching, text=text, **fields), Caller(ACTOR))


def test_every_file_is_rewritten_wherever_the_redaction_is_made(desk, monkeypatch, tmp_path):
    paths = publish(desk)
    paths[0].chmod(0o600)
    with monkeypatch.context() as elsewhere:
        elsewhere.chdir(tmp_path)
        for target in ({"section": "synthesis"}, {"turn": 0}):
            receipt = desk.redact(**target)
            assert {(f.path, f.result) for f in receipt.files} == {
                (str(path), "rewritten") for path in paths
            }
    assert paths[0].stat().st_mode & 0o777 == 0o600
    assert_gone(desk)


def test_a_whole_debate_goes_with_its_id_its_reasons_and_its_files(desk):
    publish(desk, SECRET, f"About {SECRET}")
    put_file("theirs", f'THREAD_ID::"{SECRET}"\nTOPIC::"{SECRET}"')
    desk.redact(id=SECRET, section="synthesis", reason=SECRET)
    receipt = desk.redact(id=SECRET, all=True, key="k")
    assert (receipt.scrub, {file.result for file in receipt.files}) == ("done", {"removed"})
    assert set(desk.log(receipt.id).texts.values()) == {None, "private"}
    with database(desk.home) as connection:
        digests = connection.execute("SELECT fingerprint FROM requests ORDER BY 1").fetchall()
    assert digests == [("Redact:",), ("SubmitTurn:",)]
    assert_gone(desk)
    assert desk.redact(id=SECRET, all=True, key="k").id == receipt.id
    desk.open(id=SECRET)
    with pytest.raises(InvalidInput, match="different request"):  # it names another debate now
        desk.redact(id=SECRET, all=True, key="k")
    assert desk.show(SECRET).version < receipt.version


def test_an_unfinished_debate_is_force_closed_first(desk):
    desk.open(topic=SECRET)
    assert desk.redact(all=True).status == "force_closed"
    with pytest.raises(NotFound):
        desk.show()
    assert_gone(desk)


def test_an_erased_id_leaves_the_decision_files_name(desk):
    desk.open(id=SECRET)
    desk.do(CloseDebate, id=SECRET, synthesis="Done.")
    save_decision(desk.client, SECRET)
    desk.redact(id=SECRET, section="id")
    assert b"Done." in bytes_in(decisions_folder())
    assert_gone(desk)


@pytest.mark.parametrize(
    ("fields", "target"),
    [
        ({"title": SECRET}, {"section": "title"}),
        ({"language": SECRET}, {"section": "language"}),
        ({"prompting": {"primer": SECRET}}, {"section": "templates"}),
        ({"context": ["Kept.", {"name": SECRET, "text": SECRET}]}, {"document": 1}),
        ({"tags": [SECRET, "kept"]}, None),
    ],
)
def test_any_other_text_can_be_erased(desk, fields, target):
    desk.ask("Plain?", protocol="speed", **{"context": ["Kept."], **fields})
    texts = desk.log().texts
    desk.redact(**target or {"commitment": next(c for c in texts if texts[c] == SECRET)})
    assert (desk.show().topic, desk.show().context[0].text) == ("Plain?", "Kept.")
    assert_gone(desk)


@pytest.mark.parametrize("target", [{"document": 0}, {"commitment": "f"}, {"all": True, "turn": 0}])
def test_a_target_that_is_missing_or_twofold_is_refused(desk, target):
    desk.open()
    with pytest.raises(InvalidInput):
        desk.redact(**target)


def test_a_file_that_was_replaced_is_named_and_left(desk):
    replaced, deleted, *_ = publish(desk)
    replaced.write_text("My notes.")
    deleted.unlink()
    receipt = desk.redact(all=True)
    assert [file.path for file in receipt.files if file.result == "changed"] == [str(replaced)]
    assert (receipt.scrub, replaced.read_text()) == ("done", "My notes.")


def test_a_file_that_cannot_be_cleaned_stays_pending(desk):
    publish(desk)
    obstacle = Path(f".{desk.show().stream}.export.tmp")
    obstacle.mkdir()
    receipt = desk.redact(turn=0)
    assert receipt.scrub == "pending"
    assert sum(file.result == "pending" for file in receipt.files) == len(REWRITTEN)
    obstacle.rmdir()
    with Desk(desk.home):
        assert_gone(desk)


def test_a_later_command_finishes_what_a_reader_held_up(desk):
    desk.open()
    desk.say("A", SECRET)
    with database(desk.home) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM texts").fetchall()
        assert desk.redact(turn=0).scrub == "pending"
    desk.say("B")
    assert_gone(desk)


def test_no_stale_copy_stays_in_a_page_that_a_row_has_left(desk):
    """With `secure_delete` alone, some of these stay in the database's file."""
    chance = random.Random(1)
    desk.open()
    for _ in range(600):
        desk.say("A", f"<{chance.randrange(6)}> " * chance.randrange(5, 120))
    for mark in range(5):
        match(desk, f"<{mark}>", erase=True, reason="private")
        assert f"<{mark}> <{mark}>".encode() not in bytes_in(desk.home)


@pytest.mark.parametrize("spoken", [TRIAD, []])
def test_an_erased_import_does_not_come_back(desk, tmp_path, spoken):
    def run():
        return [f.result for f in asyncio.run(import_folder(desk.client, tmp_path / "in")).files]

    save(tmp_path / "in", thread(spoken, thread_id=SECRET, topic=SECRET))
    assert run() == ["imported"]
    assert any("imported" in copy for copy in desk.redact(id=SECRET, all=True).out_of_reach)
    if spoken:
        save(tmp_path / "in", thread([*spoken, ("Wind", "More.")], thread_id=SECRET, topic=SECRET))
    assert run() == ["unchanged"]
    assert_gone(desk)


def test_a_sync_still_reaches_the_comments_of_an_erased_debate(github, desk):
    debate(desk)
    sync(desk)
    receipt = desk.redact(all=True)
    assert any("GitHub" in copy for copy in receipt.out_of_reach)
    sync(desk, thread_id=receipt.id)
    assert ["REDACTED" in comment.body for comment in github.comments] == [True] * 3


def test_matching_finds_quotations_and_escapes_in_every_debate(desk, server):
    words = 'Zebra "Öl"'
    risks = {"risks": [words]}
    server.script = lambda r: json.dumps(sensible(r) | risks) if r.form == "proposal" else None
    desk.ask()
    publish(desk, "other", f"Who said {words.upper()}?")
    before = dump(desk.home)
    found = match(desk, words.lower())
    assert {("d", "raw"), ("d", "speech"), ("other", "brief.topic")} <= {
        (each.id, each.kind) for each in found.matches
    }
    assert any("openai:m" in copy for copy in found.out_of_reach)
    assert {each.id for each in match(desk, words, id="other").matches} == {"other"}
    for bad in ({}, {"reason": f"It said {words.upper()}"}):
        with pytest.raises(InvalidInput, match="reason"):
            match(desk, words, erase=True, **bad)
    assert dump(desk.home) == before

    assert match(desk, words, erase=True, reason="private").swept.scrub == "done"
    assert [(each.id, each.kind) for each in match(desk, "zebra").matches] == [("other", "speech")]
    match(desk, SECRET, erase=True, reason="private")
    assert_gone(desk)


def test_a_bundle_is_left_as_it_was_signed_and_named_as_out_of_reach(desk):
    desk.open()
    desk.say("A", SECRET)
    path = save_export(desk.client, ExportDebate(id="d", format=Format.BUNDLE), Path("d.json"))
    signed = path.read_bytes()
    assert "bundle" in str(desk.redact(turn=0).out_of_reach).lower()
    assert path.read_bytes() == signed
