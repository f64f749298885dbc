"""Verify a Moothall bundle without Moothall, by the steps under "Bundles" in reference/format.md.

Usage: python verify_bundle.py FILE [--key VKEY] [--tsa-cert FILE]
It needs only `cryptography`, and the `openssl` program for --tsa-cert.
Exits 0 if authentic, 4 if intact but no key was given, and 1 otherwise.
"""

import argparse
import base64
import hashlib
import json
import re
import subprocess
import sys
from datetime import datetime

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

MAX_BYTES, MAX_MARKS = 64_000_000, 4_000_000


def need(condition, problem):
    if not condition:
        raise ValueError(problem)


def sha(data):
    return hashlib.sha256(data).digest()


def unbase64(text):
    data = base64.b64decode(text)
    need(base64.b64encode(data).decode() == text, "bad base64")
    return data


def unhex(text):
    need(re.fullmatch("[0-9a-f]{64}", text), "bad hex")
    return bytes.fromhex(text)


def no_repeats(pairs):
    need(len(dict(pairs)) == len(pairs), "a key is repeated")
    return dict(pairs)


def shaped(value, **types):
    found = type(value) is dict and {key: type(item) for key, item in value.items()}
    need(found == types, f"expected an object with exactly {', '.join(types)}")


def signed_text(note, key):
    name, key_id, encoded = key.split("+", 2)
    public = unbase64(encoded)
    need(re.fullmatch(r"\S+", name) and public[:1] == b"\x01", "bad key")
    need(sha(name.encode() + b"\n" + public)[:4].hex() == key_id, "bad key id")
    parts = re.fullmatch(r"([\n -\U0010ffff]*\n)\n— (\S+) (\S+)\n", note)
    need(parts and parts[2] == name, "a note lacks the key's one signature line")
    signature = unbase64(parts[3])
    need(signature[:4].hex() == key_id, "a note was signed by another key")
    Ed25519PublicKey.from_public_bytes(public[1:]).verify(signature[4:], parts[1].encode())
    return parts[1]


def root_from(stored, leaf, size, proof):
    if size == 1:
        need(not proof, "a proof is too long")
        return sha(b"\x00" + stored)
    need(proof, "a proof is too short")
    left, other = 1 << (size - 1).bit_length() - 1, unhex(proof[-1])
    if leaf < left:
        return sha(b"\x01" + root_from(stored, leaf, left, proof[:-1]) + other)
    return sha(b"\x01" + other + root_from(stored, leaf - left, size - left, proof[:-1]))


def commitments(value):
    if type(value) is dict:
        own = {value["commitment"]} if "commitment" in value else set()
        return own | commitments(list(value.values()))
    return set().union(*map(commitments, value)) if type(value) is list else set()


def checkpoint_in(note, key):
    lines = re.fullmatch(r"(.+)\n([1-9][0-9]*)\n(.+)\n", signed_text(note, key))
    need(lines and lines[1] == key.split("+")[0], "bad checkpoint")
    return int(lines[2]), unbase64(lines[3])


def time_of(stamp, tsa_cert):
    def openssl(*arguments):
        command = ["openssl", "ts", "-in", "/dev/stdin", *arguments]
        done = subprocess.run(command, input=unbase64(stamp["token"]), capture_output=True)
        need(done.returncode == 0, "a timestamp was altered, or is not from the authority given")
        return done.stdout.decode()

    said = re.search(
        r"^Time stamp: (\w+ +\d+ [\d:]+)\S* (\d+) GMT", openssl("-reply", "-text"), re.M
    )
    when = datetime.strptime(f"{said[1]} {said[2]} +0000", "%b %d %H:%M:%S %Y %z")
    digest, then = sha(stamp["checkpoint"].encode()).hex(), str(int(when.timestamp()))
    openssl("-verify", "-digest", digest, "-CAfile", tsa_cert, "-attime", then)
    return f"{when:%Y-%m-%d %H:%M:%S} UTC"


def verify(data, trusted, tsa_cert=None):
    """Returns a summary of the bundle, or raises."""
    # 1. Limits and shape.
    need(len(data) <= MAX_BYTES and sum(map(data.count, b"[{,")) <= MAX_MARKS, "over the limit")
    bundle = json.loads(data, object_pairs_hook=no_repeats)
    lists = dict.fromkeys(("events", "texts", "withheld"), list)
    stamps = bundle.get("timestamps") if type(bundle) is dict else None
    lists |= {"timestamps": list} if stamps else {}
    shaped(bundle, format=str, key=str, checkpoint=str, statement=str, **lists)
    need(bundle["format"] == f"moothall-bundle/{2 if stamps else 1}", "not a bundle")
    need(bundle["events"], "not a bundle")
    key, texts, withheld = bundle["key"], bundle["texts"], bundle["withheld"]

    # 2 and 3. The key and its signatures.
    need(trusted is None or trusted.strip() == key, "not signed by the key given")
    size, root = checkpoint_in(bundle["checkpoint"], key)
    statement = signed_text(bundle["statement"], key)

    # 4 and 5. Each event is in the tree, and in the chain.
    stream, head, leaf, named, erased = None, None, -1, set(), set()
    for seq, event in enumerate(bundle["events"], 1):
        shaped(event, leaf=int, stored=str, proof=list)
        need(leaf < event["leaf"] < size, f"event {seq} is out of order")
        leaf, stored = event["leaf"], event["stored"].encode()
        need(root_from(stored, leaf, size, event["proof"]) == root, f"event {seq} is not proved")
        envelope = json.loads(stored)
        stream = stream or envelope["stream"]
        place = [envelope[field] for field in ("v", "stream", "seq", "prev")]
        need(place == [1, stream, seq, head], f"event {seq} breaks the chain")
        head = sha(stored).hex()
        named |= commitments(envelope["data"])
        if envelope["type"] == "texts.redacted":
            erased.update(envelope["data"]["erased"])

    # 6. Nothing was cut or swapped.
    left_out = "".join(commitment + "\n" for commitment in withheld)
    expected = (
        f"moothall bundle statement v1\nstream {stream}\nlength {seq}\nhead {head}\n"
        f"checkpoint {sha(bundle['checkpoint'].encode()).hex()}\n"
        f"withheld {sha(left_out.encode()).hex()}\n"
    )
    if stamps:
        tokens = "".join(f"{stamp['seq']} {stamp['token']}\n" for stamp in stamps)
        expected += f"timestamps {sha(tokens.encode()).hex()}\n"
    need(statement == expected, "the statement is for other contents")

    # 7 and 8. Every text is accounted for.
    for text in texts:
        shaped(text, commitment=str, salt=str, body=str)
        found = sha(unhex(text["salt"]) + text["body"].encode())
        need(found == unhex(text["commitment"]), "a text was altered")
    present = [text["commitment"] for text in texts]
    need(present == sorted(present) and withheld == sorted(withheld), "texts are out of order")
    need(sorted(present + withheld) == sorted(named - erased), "a text is missing or added")
    summary = [f"{seq} events, {len(texts)} texts, {len(erased)} erased, {len(withheld)} withheld"]

    # 9. Each timestamp's checkpoint holds its event, and so all before it existed.
    covered = 0
    for stamp in stamps or ():
        shaped(stamp, seq=int, proof=list, checkpoint=str, token=str)
        need(covered < stamp["seq"] <= seq, "timestamps are out of order")
        event, (size, root) = (
            bundle["events"][stamp["seq"] - 1],
            checkpoint_in(stamp["checkpoint"], key),
        )
        found = root_from(event["stored"].encode(), event["leaf"], size, stamp["proof"])
        need(event["leaf"] < size and found == root, "a timestamp does not cover its event")
        if tsa_cert:
            when = time_of(stamp, tsa_cert)
            summary.append(f"Events {covered + 1} to {stamp['seq']} existed by {when}.")
        covered = stamp["seq"]
    return "\n".join(summary)


def main(path, key=None, tsa_cert=None):
    try:
        with open(path, "rb") as file:  # noqa: PTH123
            summary = verify(file.read(MAX_BYTES + 1), key, tsa_cert)
    except (InvalidSignature, LookupError, OSError, RecursionError, TypeError, ValueError) as error:
        print(f"FAILED: {str(error) or 'a signature is wrong'}")
        return 1
    print(f"{'Intact, but not authenticated' if key is None else 'Authentic'}: {summary}")
    return 4 if key is None else 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", metavar="FILE")
    parser.add_argument("--key", metavar="VKEY")
    parser.add_argument("--tsa-cert", metavar="FILE")
    sys.exit(main(**vars(parser.parse_args())))
