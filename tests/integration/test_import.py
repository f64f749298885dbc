import asyncio
import json

import pytest

from moothall.adapters.formats.debate_hall import importing, threads
from moothall.application.messages import commands
from moothall.domain.errors import Refused
from support.command_line import ROOT
from support.desk import Desk, bytes_in, dump
from support.github_server import ISSUE, REPO
from support.publisher import sync
from support.state_files import TRIAD, audit, hearing, save, sha, thread, time_of, tombstone

SAMPLES = ROOT.parent / "shared/compat/debate-hall-state"
SECRET = "The code is zebra4711."
DUTIES = {"responsible": "Dev", "accountable": "Lead", "consulted": ["Sec"], "informed": ["Ops"]}
RACI = [(role, f"Words {i}.") for i, role in enumerate(["Dev", "Sec", "Dev", "Lead", "Ops"])]


@pytest.fixture
def desk(home):
    with Desk(home) as desk:
        yield desk
        assert desk.verify().ok
        desk.replay_all()


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "debates"


def run(desk, folder):
    return asyncio.run(importing.import_folder(desk.client, folder)).files


@pytest.fixture
def bring(desk, folder):
    def bring(state):
        (report,) = run(desk, save(folder, state, "d.json"))
        assert report.result == "imported", report.problem
        assert run(desk, save(folder, state, "copy.json"))[0].result == "unchanged"
        return desk.show(report.id)

    return bring


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="debate-hall's samples are not in ../shared")
def test_every_sample_reads_back_as_its_file_has_it(desk, home):
    assert {report.result for report in run(desk, SAMPLES)} == {"imported"}
    before = dump(home)
    desk.rebuild()
    assert dump(home) == before
    for path in SAMPLES.glob("*.json"):
        state, debate = json.loads(path.read_text("utf-8")), desk.show(path.stem)
        consensus = debate.imported.consensus
        read = {
            "topic": debate.topic,
            "mode": threads.mode_of(debate),
            "status": threads.status_name(debate.status),
            "session_type": threads.session_type_of(debate),
            "max_turns": debate.limits.turns,
            "max_rounds": threads.max_rounds_of(debate),
            "strict_cognition": debate.strict_cognition,
            "octave_mode": threads.OCTAVE_OFF not in debate.marks,
            "synthesis": debate.decision and debate.decision.synthesis,
            "consensus_metadata": consensus and dict(consensus),
        }
        assert read == {key: state[key] for key in read}
        assert debate.imported.findings.intact
        for ours, theirs in zip(threads.turns_of(debate), state["turns"], strict=True):
            turn = vars(ours.turn) | vars(ours)
            keys = ("role", "content", "cognition", "model", "agent_role")
            assert [turn[key] for key in keys] == [theirs[key] for key in keys]
            assert ours.timestamp == threads.with_offset(theirs["timestamp"])
            assert (turn["usage"] and turn["usage"].total_tokens) == theirs["token_total"]
        if state["participants"]:
            assert [s.name for s in debate.seats] == [p["role"] for p in state["participants"]]
        if state["committee_metadata"]:
            assert debate.awaiting == state["committee_metadata"]["awaiting"]


def test_a_fixed_thread_goes_on_in_order(desk, bring):
    debate = bring(thread(TRIAD[:2], mode="fixed", octave_mode=False))
    assert [(t.origin, t.claimed_at) for t in debate.transcript][1] == ("imported", time_of(2))
    assert debate.marks == [threads.OCTAVE_OFF]
    with pytest.raises(Refused):
        desk.say("Wind")
    assert desk.say("Door").next.seats == ["Wind"]


@pytest.mark.parametrize(
    ("state", "due"),
    [
        (thread(expected_next_role="Critic"), ["Critic"]),
        (thread(mode="speed", expected_next_role="Wind"), []),
        (thread([("Door", "a"), ("Door", "b")], mode="fixed"), ["Door"]),
        (hearing("consultation", ["Q", "A"], [("Q", "?")], expected_next_role="A"), ["A"]),
        (hearing("consultation", ["Q", "A"], [("Q", "?")], expected_next_role="B"), ["B"]),
        (hearing("consultation", ["Q", "A"], [("Q", "?"), ("B", "!")]), []),
        (hearing("consultation", ["Q", "A"], [("Q", "?"), ("A", "!")] * 3), []),
    ],
)
def test_the_floor_is_where_it_was(bring, state, due):
    assert bring(state).next.seats == due


@pytest.mark.parametrize("limits", [{"max_turns": 3}, {"max_rounds": 1}, {"max_turns": -1}])
def test_an_exhausted_thread_takes_no_turn_and_can_be_closed(desk, bring, limits):
    assert bring(thread(mode="fixed", **limits)).turn_count == 3
    with pytest.raises(Refused, match="limit"):
        desk.say("Wind")
    assert desk.do(commands.CloseDebate, synthesis="Lend.").status == "decided"


def test_a_committees_clear_votes_are_counted(desk, bring):
    spoken = [("Chair", "Open?"), ("A", "**GO**"), ("B", "Go read the logs first"), ("X", "GO")]
    debate = bring(hearing("committee", ["Chair", "A", "B"], spoken))
    assert (debate.standing_votes, debate.awaiting) == ({"A": "support"}, ["B"])
    desk.say("B", "GO")
    desk.do(commands.CloseDebate, synthesis="Open.")
    assert desk.show().outcome == "go"


def test_a_committee_that_cannot_be_seated_keeps_its_turns(bring):
    debate = bring(hearing("committee", ["Chair", "a", "A"], [("Chair", "Open?"), ("a", "GO")]))
    assert (debate.protocol, debate.turn_count) == ("mediated", 2)
    assert "two seats" in debate.imported.notes[0]


@pytest.mark.parametrize("status", ["synthesis", "stalemate"])
def test_a_claimed_consensus_is_no_outcome(bring, status):
    vote = {"consensus_reached": status == "synthesis", "refinement_count": 4}
    debate = bring(thread(status=status, synthesis=TRIAD[2][1], consensus_metadata=vote))
    assert threads.status_name(debate.status) == status
    assert (debate.outcome, debate.ballots) == (None, [])
    assert debate.imported.consensus.refinement_count == 4


@pytest.mark.parametrize(
    ("fields", "spoken", "protocol"),
    [
        *(({}, (TRIAD + TRIAD[2:] * 4)[:n], "dialectic") for n in (0, 2, 3, 4, 7)),
        *(({"mode": "speed", "max_turns": 3, "max_rounds": 1}, TRIAD[:n], "speed") for n in (1, 3)),
        *(({"mode": "raci", "max_turns": 5}, RACI[:n], "raci") for n in (2, 4, 5)),
    ],
)
def test_a_paused_run_can_be_finished(desk, bring, fields, spoken, protocol):
    debate = bring(thread(spoken, status="paused", turn_manifest=DUTIES, **fields))
    assert (debate.status, debate.protocol) == ("paused", protocol)
    assert {seat.model for seat in debate.seats} == {None}
    done = desk.resume(seats={seat.name: "offline" for seat in debate.seats})
    assert done.status in ("decided", "stalemate")
    assert done.transcript[: len(spoken)] == debate.transcript
    assert protocol == "dialectic" or done.turn_count == fields["max_turns"]


def test_edits_to_the_file_are_found(bring):
    state = tombstone(thread(TRIAD * 2), 4)
    state["turns"][0]["content"] = "[REDACTED: typed by anyone]"
    del state["turns"][5], state["turns"][2]["hash"]
    state["turns"][3]["previous_hash"] = "0" * 64
    debate = bring(state)
    found = {"matched": 1, "altered": (0, 3), "unlinked": (3,), "unchecked": (2, 4)}
    assert dict(debate.imported.findings) == found
    assert [turn.index for turn in debate.transcript if turn.erased] == [4]


def test_no_copy_or_digest_of_tombstoned_words_comes_in(bring, home):
    spoken = [("Chair", "Open?"), ("A", SECRET)]
    state = hearing("committee", ["Chair", "A"], spoken, status="force_closed", synthesis=SECRET)
    tombstone(audit(tombstone(state, 1, "a code"), "force_close", "stop"), 1, "a code")
    debate = bring(state)
    assert threads.turns_of(debate)[1].content == "[REDACTED: a code]"
    assert debate.decision.synthesis == "[erased]"
    assert debate.redactions[0].seq < debate.force_close.seq < debate.redactions[1].seq
    for trace in ("zebra4711", sha(SECRET), state["turns"][1]["hash"]):
        assert trace.encode() not in bytes_in(home)


def test_a_redaction_takes_the_synthesis_too_and_is_never_undone(desk, bring, folder, home):
    state = thread([("Door", SECRET)], status="synthesis", synthesis=SECRET)
    bring(state)
    desk.redact(turn=0)
    save(folder, state)
    assert {report.result for report in run(desk, folder)} == {"unchanged"}
    assert b"zebra4711" not in bytes_in(home)


def test_interjections_keep_their_place(bring):
    comment = {"comment_id": "7", "content": "Mice!", "processed_at": time_of(1), "author": "ann"}
    debate = bring(thread(injected_context=[comment]))
    (interjection,) = debate.interjections
    assert interjection.text == "Mice!"
    assert debate.transcript[0].seq < interjection.seq < debate.transcript[1].seq
    assert (interjection.author, interjection.comment_id) == ("ann", "7")


def test_a_sync_goes_on_from_the_comments_already_posted(github, bring, desk):
    bound = {"repo": REPO, "target_id": ISSUE, "target_type": "issue", "comment_ids": ["IC_1"]}
    debate = bring(thread(github_binding=bound | {"last_synced_turn": 1}))
    synced = sync(desk, thread_id=debate.id)
    assert synced["comment_ids"][0] == "IC_1"
    assert synced["synced_count"] == len(github.comments) == debate.turn_count - 1


@pytest.mark.parametrize("thread_id", ["2026-01-05-a\n", "\u0662\u0660-x", "x" * 200, ""])
def test_what_a_command_would_refuse_is_imported_and_explained(bring, thread_id):
    spoken = [("", ""), ("two\nlines", "a\0\ud800")]
    ending = {"status": "synthesis", "synthesis": "s" * 200_000}
    debate = bring(thread(spoken, thread_id=thread_id, max_turns=-1, max_rounds=0, **ending))
    turns = [(turn.seat, turn.content) for turn in debate.transcript]
    assert turns == [("unnamed", ""), ("two lines", "a\ufffd\ufffd")]
    assert debate.decision.synthesis == ending["synthesis"]
    for old in (repr(thread_id), "-1", repr("two\nlines"), "NUL"):
        assert old in " ".join(debate.imported.notes)


def test_a_force_close_that_the_peer_undid_is_final(bring):
    debate = bring(audit(thread(status="synthesis", synthesis="Lend."), "force_close", "stop"))
    assert (debate.status, debate.decision.withdrawn) == ("force_closed", True)
    assert "force close" in debate.imported.notes[0]


@pytest.mark.parametrize(
    "change", [{"topic": "Other?"}, {"status": "paused"}, thread(TRIAD * 2), tombstone(thread(), 0)]
)
def test_a_changed_file_is_reported_and_overwrites_nothing(desk, bring, folder, home, change):
    bring(thread())
    before = dump(home)
    assert run(desk, save(folder, thread() | change))[0].result == "changed"
    assert dump(home) == before


def test_carrying_a_debate_on_is_no_change_to_its_file(desk, bring, folder):
    bring(thread())
    desk.say("Wind")
    desk.do(commands.CloseDebate, synthesis="Lend.")
    desk.force_close()
    assert {report.result for report in run(desk, folder)} == {"unchanged"}


def test_an_untouched_file_is_not_read_again(desk, folder, monkeypatch):
    run(desk, save(folder, thread()))
    monkeypatch.delattr(importing, "read_state")
    assert run(desk, folder)[0].result == "unchanged"


def test_an_id_in_use_is_left_alone(desk, folder):
    desk.open()
    assert run(desk, save(folder, thread()))[0].result == "id_taken"
    assert desk.show().imported is None


def test_bad_files_do_not_stop_the_rest(desk, folder):
    assert run(desk, folder) == ()
    good = save(folder, thread(), "z.json")
    good.write_bytes(b"\xef\xbb\xbf" + good.read_bytes().replace(b"\n", b"\r\n"))
    wrong = [json.dumps(thread() | bad).encode() for bad in ({"turns": 3}, {"topic": None})]
    bad = [b"", b"{", b"[]", b"\xff", b"[" * 100_000, b"9" * 5000, b" " * (2**25 + 1), *wrong]
    for index, content in enumerate(bad):
        (folder / f"{index}.json").write_bytes(content)
    (folder / "folder.json").mkdir()
    for name in ("d.lock", "d.json.tmp", "d.events.jsonl"):
        (folder / name).write_text("{")
    before = bytes_in(folder)
    *failed, last = run(desk, folder)
    assert [report.result for report in failed] == ["failed"] * (len(bad) + 1)
    assert (last.result, last.findings.matched) == ("imported", 3)
    assert bytes_in(folder) == before
