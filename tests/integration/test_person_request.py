"""Exporting and erasing all that a person wrote or did, and every mention of them."""

import pytest

from moothall.adapters.exports.tracked_files import save_export
from moothall.adapters.formats.export import ExportDebate
from moothall.application.messages import commands
from moothall.application.messages.people import ErasePerson, ExportPerson, ListPeople
from moothall.application.messages.queries import ListDebates
from moothall.domain.errors import InvalidInput, Unauthenticated
from support.desk import QUESTION, bytes_in, dump
from support.organisation import Member, signed_in, with_key


@pytest.fixture
def root(desk):
    return Member(desk)


@pytest.fixture
def jane(desk, root):
    """She speaks and signs off in `d`, which is forked, asks `own`, and is mentioned in `other`."""
    jane = signed_in(desk, "Jane Doe")
    desk.open(owners={"Wind": "Jane Doe"})
    jane(commands.SubmitTurn, id="d", seat="Wind", content="Quokkas are my concern.")
    at = desk.say("Wall", "Nobody planned for that.").version
    root(commands.ForkDebate, id="d", at=at, new_id="fork")
    desk.do(commands.CloseDebate, synthesis="We go ahead.")
    jane(commands.SignOff, id="d", verdict="approved", note="Fine by the wombats.")
    jane(commands.Ask, id="own", topic="Should we adopt a numbat?", models=["offline"])
    desk.open(id="other")
    desk.say("Wind", "Ask **jane doe** first.", id="other")
    desk.say("Wall", "Or write to Jane@corp.example.", id="other")
    desk.say("Door", "Mary-Jane Doerr is someone else.", id="other")
    return jane


def test_the_export_has_her_words_deeds_and_mentions_and_nobody_elses(root, jane):
    record = root(ExportPerson, name="jane@corp.example")
    assert (record.person.name, record.person.groups) == ("Jane Doe", ["default-write"])
    assert [(deed.id, deed.type, deed.wrote[:1]) for deed in record.deeds] == [
        (None, "person.described", []),
        ("d", "turn.recorded", ["Quokkas are my concern."]),
        ("d", "decision.signed_off", ["Fine by the wombats."]),
        ("own", "debate.opened", ["Should we adopt a numbat?"]),
        ("own", "run.started", []),
    ]
    assert sorted(mention.text for mention in record.mentions) == [
        "Ask **jane doe** first.",
        "Or write to Jane@corp.example.",
    ]


def test_erasing_says_what_went_and_leaves_no_byte_of_it(desk, root, jane, tmp_path):
    exported = save_export(desk.client, ExportDebate(id="d"), tmp_path / "d.json")
    assert "Jane Doe" in exported.read_text()
    before = dump(desk.home)
    preview = root(ErasePerson, name="Jane Doe")
    assert dump(desk.home) == before
    with pytest.raises(InvalidInput, match="names the person"):
        root(ErasePerson, name="Jane Doe", erase=True, reason="Asked by jane@corp.example")
    known_as = jane.client.caller.actor.name
    done = root(ErasePerson, name="Jane Doe", erase=True, reason="Request 7")
    assert (done.texts, done.profile, done.held) == (preview.texts, True, [])
    assert {match.id for match in done.texts} == {"d", "fork", "own", "other"}
    assert known_as in done.stays[0]
    left = bytes_in(desk.home).lower() + exported.read_bytes().lower()
    for word in (
        b"jane doe*",
        b'jane doe"',
        b"jane@",
        b"eod enaj",
        b"quokka",
        b"wombat",
        b"should we adopt a numbat?",
    ):
        assert word not in left
    assert [turn.erased for turn in desk.show("other").transcript] == [True, True, False]
    assert (desk.show().topic, desk.show().transcript[1].erased) == (QUESTION, False)
    assert desk.show().decision.sign_off.signatures[0].actor.name == known_as
    assert root(ListPeople).people == []
    with pytest.raises(Unauthenticated):
        jane(ListDebates)
    assert root(ErasePerson, name="Jane Doe", erase=True, reason="Request 7").texts == []
    assert signed_in(desk, "Jane Doe").client.caller.actor.name != known_as


def test_a_hold_keeps_her_words_there_and_the_name_that_explains_them(desk, root, jane):
    root(commands.PlaceHold, id="d", reason="Case 12")
    done = root(ErasePerson, name="Jane Doe", erase=True, reason="Request 7")
    assert ([each.id for each in done.held], done.profile) == (["d"], False)
    assert {match.id for match in done.texts} == {"fork", "own", "other"}
    assert any("until those holds are released" in line for line in done.stays)
    assert desk.show().seats[0].owner == "Jane Doe"
    assert desk.show().transcript[0].content == "Quokkas are my concern."
    root(commands.ReleaseHold, id="d", reason="Over")
    again = root(ErasePerson, name="Jane Doe", erase=True, reason="Request 7")
    assert ({match.id for match in again.texts}, again.profile) == ({"d"}, True)


def test_someone_who_never_signed_in_is_found_by_key_and_seat_whose_names_stay(desk, root):
    desk.open()
    with_key(desk, "ann-laptop")(commands.Interject, id="d", content="From my laptop.")
    desk.say("Ann", "From my seat.")
    desk.say("Wall", "As planned, says Ann.")
    desk.say("Door", "It was planned.")
    done = root(ErasePerson, name="Ann", also=["ann-laptop"], erase=True, reason="Request 8")
    assert [turn.erased for turn in desk.show().transcript] == [True, True, False]
    assert (desk.show().interjections[0].text, done.profile) == ("[erased]", False)
    stays = " ".join(done.stays)
    assert "The name 'Ann', of a seat in d" in stays
    assert "The name 'ann-laptop', of a key" in stays
