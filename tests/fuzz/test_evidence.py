import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moothall.adapters.keys import rfc3161
from moothall.adapters.keys.ed25519 import check_signature, signer_from
from moothall.application.audit.bundle_checks import verify_bundle
from moothall.domain.errors import Damaged, NewerVersion
from moothall.domain.events.envelope import unseal
from moothall.domain.proofs.checkpoints import Checkpoint, as_signed
from moothall.domain.proofs.signed_notes import VerifierKey
from moothall.domain.proofs.verify_bundle import check_bundle
from moothall.domain.replay.report import replay
from moothall.domain.rule_sets.registry import RULE_SETS
from support.mutating import as_bytes, garbled, mutated
from support.proofs import bundle_of, key_of

SIGNER = signer_from("example/log", bytes(32))
CHECKPOINT = Checkpoint("example/log", 12, bytes(range(32)))
NOTE = SIGNER.note(CHECKPOINT.text)
KEYWORDS = ("support", "oppose", "retry", "pick", "ballot", "record", "any", "none", "unanimous")


def test_a_changed_bundle_is_refused(desk):
    desk.open("fixed")
    for seat in ("Wind", "Wall", "Door"):
        desk.say(seat)
    desk.redact(turn=0)
    written, key = bundle_of(desk, withhold=[1]), key_of(desk)
    bundle = json.loads(written)
    assert verify_bundle(as_bytes(written), key, check_signature, rfc3161, None).ok

    @given(st.one_of(mutated(bundle).map(json.dumps), garbled(written)))
    def check(changed):
        found = verify_bundle(as_bytes(changed), key, check_signature, rfc3161, None)
        assert found.model_dump_json()
        assert json.loads(changed.removeprefix("\ufeff")) == bundle if found.ok else found.problem

    check()


def test_any_events_that_a_stranger_signs_get_a_report_from_replay(desk):
    """Without a trusted key, a bundle's events can be anything that is well formed."""
    desk.ask(models=["offline"], id="council", options=["Queue", "Cron"])
    desk.ask(models=["offline"], id="dialectic", protocol="dialectic")
    desk.ask(models=["offline"], id="rounds", protocol="round-robin", rounds=1, max_cost=None)
    desk.open("committee", id="hearing")
    desk.say("Chair", id="hearing")
    desk.say("member-1", "GO.", id="hearing")
    desk.redact(turn=0, id="hearing")
    names = ("council", "dialectic", "rounds", "hearing")
    bundles = [check_bundle(bundle_of(desk, n).encode(), None, check_signature) for n in names]

    @given(st.integers(0, len(bundles) - 1), st.data())
    def check(which, data):
        envelopes, bodies = list(bundles[which].envelopes), bundles[which].bodies
        at = data.draw(st.one_of(st.just(0), st.integers(0, len(envelopes) - 1)))
        event = json.loads(envelopes[at].stored)
        event["data"] = data.draw(mutated(event["data"], KEYWORDS))
        try:
            envelopes[at] = unseal(json.dumps(event, separators=(",", ":")).encode())
        except (Damaged, NewerVersion):
            return
        if at == 0 and envelopes[0].event.rules not in RULE_SETS:
            with pytest.raises(NewerVersion):
                replay(envelopes, bodies)
            return
        report = replay(envelopes, bodies)
        assert report.model_dump_json()
        assert report.events == len(envelopes) if report.ok else report.problem

    check()


def test_what_is_garbled_below_is_accepted_as_it_stands():
    """Or a reader that refused everything would pass."""
    assert Checkpoint.read(NOTE, SIGNER.key, check_signature) == CHECKPOINT
    assert VerifierKey.read(str(SIGNER.key)) == SIGNER.key


@given(garbled(NOTE, NOTE.splitlines(keepends=True)))
def test_a_changed_checkpoint_is_refused_or_says_the_same(changed):
    for written in (changed, as_signed(changed)):
        with suppress(Damaged):
            assert Checkpoint.read(written, SIGNER.key, check_signature) == CHECKPOINT
        with suppress(Damaged):
            assert len(Checkpoint.read(written, None, check_signature).root) == 32


@given(garbled(CHECKPOINT.text).filter(lambda text: "\ud800" not in text))
def test_whatever_is_signed_is_refused_or_read_as_written(text):
    with suppress(Damaged):
        assert text.startswith(Checkpoint.read(SIGNER.note(text), SIGNER.key, check_signature).text)


@given(garbled(str(SIGNER.key)))
def test_a_changed_verifier_key_is_refused(changed):
    with suppress(Damaged):
        assert VerifierKey.read(changed) == SIGNER.key
        assert changed == str(SIGNER.key)
