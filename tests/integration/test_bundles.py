import json
import random
from pathlib import Path

import pytest

from moothall.adapters.formats.bundle import replay_bundle_file, verify_bundle_file
from moothall.adapters.keys.ed25519 import check_signature
from moothall.domain.errors import Damaged, InvalidInput
from moothall.domain.proofs.bundle import MAX_BUNDLE_BYTES
from moothall.domain.proofs.verify_bundle import check_bundle
from support.desk import Desk
from support.proofs import bundle_of, key_of, second_verifier

FILE = Path("bundle.json")


def exits(content, key):
    """The exit code of each verifier."""
    FILE.write_bytes(content if isinstance(content, bytes) else content.encode())
    found = verify_bundle_file(FILE, key)
    return 0 if found.authentic else 4 if found.ok else 1, second_verifier(FILE, key)


@pytest.fixture
def bundle(desk):
    desk.open("fixed")
    desk.say("Wind", "Erased.")
    desk.open(id="other")
    desk.say("Wall", "Withheld.")
    desk.say("Door", "Kept: \u00e9\u4e2d\U0001f600\r\n\u202e")
    desk.redact(turn=0)
    return bundle_of(desk, withhold=[1])


def mutations(value, rng):
    """Each way to change, drop, repeat or reorder one part, at any depth."""
    yield from (None, [value])
    if isinstance(value, int):
        yield from (value + 1, value - 1, float(value), str(value), bool(value))
    elif isinstance(value, str):
        yield from (value + " ", value[:-1], value * 2, value.swapcase())
        for at in rng.sample(range(len(value)), min(len(value), 3)):
            yield value[:at] + chr(ord(value[at]) ^ 1) + value[at + 1 :]
        if len(lines := value.splitlines(keepends=True)) > 1:
            yield from map("".join, rearrangements(lines))
    elif isinstance(value, list):
        yield from rearrangements(value)
        for at, item in enumerate(value):
            yield from ([*value[:at], new, *value[at + 1 :]] for new in mutations(item, rng))
    else:
        yield value | {"extra": 1}
        for key, item in value.items():
            yield {k: v for k, v in value.items() if k != key}
            yield from (value | {key: new} for new in mutations(item, rng))


def rearrangements(items):
    for at in range(len(items)):
        yield items[:at]
        yield items[:at] + items[at + 1 :]
        yield items[: at + 1] + items[at:]
        yield items[:at] + items[at : at + 2][::-1] + items[at + 2 :]


def test_both_verifiers_refuse_every_mutation(desk, bundle):
    key, document = key_of(desk), json.loads(bundle)
    changed = set(map(json.dumps, mutations(document, random.Random(5)))) - {json.dumps(document)}
    assert len(changed) > 700
    for content in changed:
        assert exits(content, key) == exits(content, None) == (1, 1), content


def test_a_text_cannot_be_passed_off_as_withheld(desk, bundle):
    document = json.loads(bundle)
    document["withheld"] = sorted([*document["withheld"], document["texts"].pop()["commitment"]])
    assert exits(json.dumps(document), key_of(desk)) == (1, 1)


def test_parts_of_two_true_bundles_do_not_mix(desk, bundle):
    desk.force_close()
    earlier, later = json.loads(bundle), json.loads(bundle_of(desk))
    for part in ("checkpoint", "statement", "events", "texts", "withheld"):
        assert exits(json.dumps(later | {part: earlier[part]}), key_of(desk)) == (1, 1)


def test_layout_does_not_matter(desk, bundle):
    compact = json.dumps(json.loads(bundle), sort_keys=True)
    for content in (bundle, compact, "\ufeff" + bundle.replace("\n", "\r\n\t")):
        assert exits(content, key_of(desk)) == (0, 0)


def test_the_key_inside_authenticates_nothing(bundle, tmp_path):
    assert exits(bundle, None) == (4, 4)
    with Desk(tmp_path / "elsewhere") as stranger:
        for key in (key_of(stranger), "", "not a key"):
            assert exits(bundle, key) == (1, 1)


def test_a_withheld_turn_takes_its_whole_family(desk):
    desk.ask()
    turn = desk.events("turn.recorded")[0].data
    assert exits(bundle_of(desk, withhold=[0]), key_of(desk)) == (0, 0)
    opened = check_bundle(FILE.read_bytes(), key_of(desk), check_signature)
    assert {turn["speech"]["commitment"], turn["raw"]["commitment"]} <= opened.withheld
    assert not opened.withheld & opened.bodies.keys()
    assert verify_bundle_file(FILE, None).withheld_turns == (0,)
    desk.redact(turn=0)
    assert opened.withheld == set(desk.events("texts.redacted")[0].data["erased"])
    with pytest.raises(InvalidInput, match="no turn 99"):
        bundle_of(desk, withhold=[99])


MALFORMED = {
    "empty": (lambda _: "", "not complete, valid JSON"),
    "cut": (lambda b: b[:-20], "not complete, valid JSON"),
    "binary": (lambda _: b"\xff\x00", "it is not text"),
    "long number": (lambda _: "9" * 100_000, "not complete, valid JSON"),
    "other JSON": (lambda _: "{}", "format is missing"),
    "odd key": (lambda b: b.replace("{", '{"\\ud800": 1,', 1), "not a moothall-bundle/1"),
    "repeated key": (lambda b: b.replace('"body":', '"body": "", "body":', 1), "repeats a key"),
    "surrogate": (lambda b: b.replace("Kept", "\\ud800"), "Unicode|wrong form"),
    "deep": (lambda _: "[" * 1_000_000, "nested too deeply"),
    "wide": (lambda _: "[" + "[]," * 3_000_000, "limit of 4,000,000"),
    "huge": (lambda _: b" " * (MAX_BUNDLE_BYTES + 1), "limit of 64,000,000 bytes"),
}


def test_a_malformed_bundle_gets_a_clear_refusal(bundle):
    for name, (spoil, message) in MALFORMED.items():
        assert exits(spoil(bundle), None) == (1, 1), name
        with pytest.raises(Damaged, match=message):
            replay_bundle_file(FILE, None)
    FILE.unlink()
