import json
import random
from base64 import b64decode
from hashlib import sha256

import pytest
import rfc8785

from moothall.adapters.keys.ed25519 import check_signature, signer_from
from moothall.domain.errors import Damaged
from moothall.domain.proofs import merkle
from moothall.domain.proofs.signed_notes import Note, VerifierKey
from support.command_line import ROOT

VECTORS = ROOT.parent / "shared/vectors"
needs_vectors = pytest.mark.skipif(not VECTORS.is_dir(), reason="../shared/vectors is absent")

# The example in C2SP's signed-note.md (The C2SP Authors, BSD 1-Clause).
KEY = VerifierKey.read("example.com/foo+530d903a+AekyeRrm56hApGFkyQR4ZCbV54Id2LKaANYcrnKv3U2k")
NOTE = (
    "This is an example message.\n\n\u2014 example.com/foo Uw2QOkn8srV1yJGh2VYRlL1Tnagv1YEq6TfXppzi"
    "2ONncAlTgK7Ztg1ERYNZXsYjOBH3mFXmRKuwHjG1Yu72IneyaQM=\n"
)


def inclusion(case, proof):
    leaf, root = b64decode(case["leafHash"]), b64decode(case["root"])
    return merkle.is_included(leaf, case["leafIdx"], case["treeSize"], proof, root)


def consistency(case, proof):
    old, new = b64decode(case["root1"]), b64decode(case["root2"])
    return merkle.is_consistent(case["size1"], old, case["size2"], new, proof)


@needs_vectors
@pytest.mark.parametrize("accepts", [inclusion, consistency])
def test_the_published_merkle_cases(accepts):
    paths = list((VECTORS / "merkle" / accepts.__name__).rglob("*.json"))
    assert len(paths) == 98
    for path in paths:
        case = json.loads(path.read_bytes())
        assert accepts(case, list(map(b64decode, case["proof"] or ()))) != case["wantErr"], path


@needs_vectors
def test_the_published_canonical_json_cases():
    paths = list((VECTORS / "jcs/input").glob("*.json"))
    assert len(paths) == 6
    for path in paths:
        expected = (VECTORS / "jcs/output" / path.name).read_bytes()
        assert rfc8785.dumps(json.loads(path.read_bytes())) == expected


def signed(note):
    return Note.read(note, "note").is_signed_by(KEY, check_signature)


def test_the_published_note():
    assert signed(NOTE)
    assert not signed(NOTE.replace("message", "massage"))


def test_other_keys_are_skipped_but_a_false_claim_to_ours_is_not():
    line = signer_from("witness", bytes(32)).note("Other.\n").partition("\n\n")[2]
    assert signed(NOTE + line * 16)
    assert not signed("This is an example message.\n\n" + line)
    assert not signed(NOTE + NOTE.partition("\n\n")[2].replace("srV1", "srV2"))


@pytest.mark.parametrize("note", ["", NOTE[:-1], "\t" + NOTE, NOTE.replace("QM=", "QN=")])
def test_a_malformed_note_is_refused(note):
    with pytest.raises(Damaged, match="not a signed note"):
        signed(note)


# MTH, PATH and SUBPROOF, as RFC 6962 words them.
def split(leaves):
    return max(2**i for i in range(len(leaves).bit_length()) if 2**i < len(leaves))


def mth(d):
    if len(d) < 2:
        return sha256(b"\x00" + d[0] if d else b"").digest()
    return sha256(b"\x01" + mth(d[: split(d)]) + mth(d[split(d) :])).digest()


def path(m, d):
    if len(d) == 1:
        return []
    k = split(d)
    return [*path(m, d[:k]), mth(d[k:])] if m < k else [*path(m - k, d[k:]), mth(d[:k])]


def subproof(m, d, b):
    if m == len(d):
        return [] if b else [mth(d)]
    k = split(d)
    if m <= k:
        return [*subproof(m, d[:k], b), mth(d[k:])]
    return [*subproof(m - k, d[k:], False), mth(d[:k])]


def test_the_fast_tree_agrees_with_the_rfc():
    rng, leaves, stored = random.Random(6962), [], []
    nodes = stored.__getitem__
    assert merkle.Frontier().root == mth([])
    for size in range(1, 140):
        leaves.append(rng.randbytes(rng.randrange(40)))
        tree = merkle.Frontier.of(nodes, size - 1)
        stored += tree.add(leaves[-1])
        assert (tree.root, len(stored)) == (mth(leaves), merkle.node_count(size))
        for m in rng.sample(range(size), min(size, 8)):
            proof = merkle.inclusion_proof(nodes, m, size)
            assert proof == path(m, leaves)
            assert merkle.is_included(merkle.leaf_hash(leaves[m]), m, size, proof, tree.root)
            proof = merkle.consistency_proof(nodes, m + 1, size)
            assert proof == subproof(m + 1, leaves, True)
            assert merkle.is_consistent(m + 1, mth(leaves[: m + 1]), size, tree.root, proof)
