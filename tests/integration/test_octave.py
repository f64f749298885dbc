import re
import unicodedata

import octave_mcp as octave
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from moothall.adapters.formats.octave.decision_document import read_decision, to_decision
from moothall.adapters.formats.octave.transcript import to_transcript
from moothall.application.messages.commands import CloseDebate
from support.decisions import fields_of, sample

AWKWARD = st.sampled_from(
    [*'\r\n\t"\\<>[]{},:$.-/ a1\u00a7\u2192\u0303\u2028', "vs", "true", "```", "===END===", "\\r"]
)
TEXTS = st.lists(AWKWARD | st.text(max_size=4), min_size=1, max_size=8).map("".join).filter(bool)
ROLES = TEXTS | st.text("av s-._1\u0416\u65e5", min_size=1, max_size=6)


def status(text):
    return octave.verify_seal(octave.parse(text)).status.name


def composed(text):
    """A text, or its pieces, as the parser normalises it."""
    return unicodedata.normalize("NFC", "".join(text)).replace("\t\u2060", "\t")


@pytest.fixture
def closed(desk):
    desk.open("fixed", "Where should the bike rack go?")
    desk.say("Wind", 'East or "west"?\nYou choose.', cognition="PATHOS")
    desk.say("Wall", "East.")
    desk.do(CloseDebate, synthesis="By the east gate.")
    return desk.show()


def test_an_ordinary_transcript_is_laid_out_as_debate_halls(closed):
    assert to_transcript(closed) == (
        '===DEBATE_TRANSCRIPT===\n\nMETA:\n  THREAD_ID::"d"\n'
        '  TOPIC::"Where should the bike rack go?"\n  MODE::fixed\n  STATUS::synthesis\n\n'
        "PARTICIPANTS::[Wall,Wind]\n\nTURNS::[\n"
        '  T1::Wind[PATHOS]::"East or \\"west\\"?\\nYou choose.",\n'
        '  T2::Wall[UNKNOWN]::"East.",\n]\n\nSYNTHESIS::"By the east gate."\n\n===END==='
    )


def test_a_sealed_transcript_is_the_one_that_debate_hall_sealed(desk):
    theirs = sample("transcript-sealed.oct.md").read_text("utf-8")
    fields, name = fields_of(theirs), "2026-01-05-closed"
    desk.open("fixed", fields["TOPIC"], id=name)
    for speaker, content in zip(fields["TURNS"][::3], fields["TURNS"][2::3], strict=True):
        role, cognition = next(iter(speaker.values())).rstrip(">").split("<")
        desk.say(role, content, cognition=cognition, id=name)
    desk.do(CloseDebate, synthesis=fields["SYNTHESIS"], id=name)
    assert to_transcript(desk.show(name), seal=True) == theirs


def test_a_seal_shows_an_edit(closed):
    text = to_transcript(closed, seal=True)
    assert (status(text), status(text.replace("east gate", "west gate"))) == ("VERIFIED", "INVALID")


def test_any_role_and_text_come_back_from_every_document(closed):
    """Defects 16 and 17."""

    @settings(max_examples=150)
    @given(ROLES, TEXTS)
    @example("Tech Lead (EU)", "one\r\ntwo \\r")
    @example("vs-a", "a<>")
    @example("true", "\n\u0303\t\u0307")
    @example("a\\n", "C:\\new\\table")
    def check(role, text):
        turn = closed.transcript[1].model_copy(update={"seat": role, "content": text})
        decision = closed.decision.model_copy(update={"synthesis": text})
        changes = {"topic": text, "transcript": [turn], "decision": decision}
        debate, words = closed.model_copy(update=changes), composed(text)
        sealed, filed = to_transcript(debate, seal=True), to_decision(debate, {"tags": [text]})
        assert status(sealed) == "VERIFIED"
        plain, read = fields_of(to_transcript(debate)), fields_of(filed)
        scanned = read_decision("", "", filed).texts
        texts = [*scanned["synthesis"], *scanned["tags"], scanned["rationale"][1]]
        transcripts = [fields_of(sealed)]
        if not re.search(r"\\[nt]", role + text):  # which octave-mcp 1.15 cannot read in one string
            transcripts.append(plain)
            texts += [read["SYNTHESIS"], read["OTHER_VOICES"][0][1], *read["TAGS"]]
        for transcript in transcripts:
            texts += [transcript["TOPIC"], transcript["TURNS"][2], transcript["SYNTHESIS"]]
            assert list(map(composed, transcript["PARTICIPANTS"])) == [composed(role)]
            assert composed(transcript["TURNS"][0]["T1"]) == composed(f"{role}<UNKNOWN>")
        assert set(map(composed, texts)) == {words}

    check()


def test_a_debate_with_nothing_in_it_has_a_transcript(desk):
    desk.open()
    read = fields_of(to_transcript(desk.show(), seal=True))
    assert (read["PARTICIPANTS"], read["TURNS"], read["SYNTHESIS"]) == ([], [], None)


def test_an_offline_debate_is_marked_in_both_documents(desk):
    debate = desk.ask(models=["offline"])
    for read in map(fields_of, (to_transcript(debate), to_decision(debate, {}))):
        assert (read["OFFLINE"], read["OUTCOME"]) == (True, debate.outcome)


def test_the_command_line_exports_and_seals(closed, moothall, tmp_path):
    path = tmp_path / "d.oct.md"
    moothall("export", "d", "--format", "octave", "--seal", "-o", path)
    assert status(path.read_bytes().decode()) == "VERIFIED"
    assert "Only the `octave`" in moothall("export", "d", "--seal", expect=2).stderr
