"""C2SP signed notes with Ed25519. The curve's arithmetic is passed in."""

import re
from base64 import b64decode, b64encode
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256

from moothall.domain.errors import Damaged

MAX_SIGNATURES = 100

_ED25519 = b"\x01"
_ID_BYTES = 4
_KEY = re.compile(r"([^+\s]+)\+[0-9a-f]{8}\+(\S{44})")
_SIGNATURE = re.compile(r"\u2014 ([^+\s]+) (\S+)")
_FORBIDDEN = re.compile("[\x00-\x09\x0b-\x1f\ud800-\udfff]")

SignatureCheck = Callable[[bytes, bytes, bytes], bool]
"""Given a public key, a signature and a message: whether that key signed it."""


def to_base64(data: bytes) -> str:
    return b64encode(data).decode()


def from_base64(text: str) -> bytes:
    """Decode strictly: empty unless the encoding is canonical, so any changed letter is noticed."""
    try:
        data = b64decode(text)
    except ValueError:
        return b""
    return data if to_base64(data) == text else b""


@dataclass(frozen=True)
class VerifierKey:
    name: str
    public: bytes

    @classmethod
    def read(cls, written: str) -> "VerifierKey":
        match = _KEY.fullmatch(written)
        if match and not _FORBIDDEN.search(written):
            key = cls(match[1], from_base64(match[2])[1:])
            if len(key.public) == 32 and str(key) == written:
                return key
        raise Damaged("The verifier key is not a line such as `moothall verifier-key` prints.")

    @property
    def id(self) -> bytes:
        return sha256(f"{self.name}\n".encode() + _ED25519 + self.public).digest()[:_ID_BYTES]

    def __str__(self) -> str:
        return f"{self.name}+{self.id.hex()}+{to_base64(_ED25519 + self.public)}"


@dataclass(frozen=True)
class Signer:
    key: VerifierKey
    sign: Callable[[bytes], bytes]

    def note(self, text: str) -> str:
        signature = to_base64(self.key.id + self.sign(text.encode()))
        return f"{text}\n\u2014 {self.key.name} {signature}\n"


@dataclass(frozen=True)
class Note:
    text: str
    signatures: tuple[tuple[str, bytes], ...]
    """Each key's name, and its id and signature joined."""

    @classmethod
    def read(cls, written: str, what: str) -> "Note":
        text, gap, block = written.rpartition("\n\n")
        if gap and block.endswith("\n") and block.count("\n") <= MAX_SIGNATURES:
            lines = map(_SIGNATURE.fullmatch, block[:-1].split("\n"))
            found = tuple((m[1], from_base64(m[2])) if m else ("", b"") for m in lines)
            if all(len(blob) > _ID_BYTES for _, blob in found) and not _FORBIDDEN.search(written):
                return cls(text + "\n", found)
        raise Damaged(f"The {what} is not a signed note.")

    def is_signed_by(self, key: VerifierKey, check: SignatureCheck) -> bool:
        """Whether this key signed it. Other keys are skipped; any bad line by this key fails."""
        claimed = [
            blob[_ID_BYTES:]
            for name, blob in self.signatures
            if (name, blob[:_ID_BYTES]) == (key.name, key.id)
        ]
        return bool(claimed) and all(check(key.public, s, self.text.encode()) for s in claimed)
