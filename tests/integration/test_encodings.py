"""A file gives the same result however Windows saved it."""

import subprocess
import sys
from pathlib import Path

import pytest

from moothall.adapters.files import read_text
from moothall.adapters.settings import load_settings
from moothall.domain.errors import InvalidInput
from support.proofs import SCRIPT, bundle_of, checkpoint, key_of

WESTERN = "# Caf\u00e9 M\u00fcller\nThe \u201cbudget\u201d is \u20ac5,000 \u2013 na\u00efve?\n"
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]


def saved(name, text, encoding):
    Path(name).write_text(text, encoding, newline="\r\n")
    return Path(name)


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
@pytest.mark.parametrize(
    "text",
    [WESTERN, "Plain words.\n", "x = 1\n" * 5000 + WESTERN, "| a | b |\n|---|---|\n" * 50],
    ids=["western", "ascii", "late accents", "table"],
)
def test_text_is_read_as_it_was_written(text, encoding):
    assert read_text(saved("notes.md", text, encoding)) == text


@pytest.mark.parametrize("encoding", UNICODE)
def test_other_scripts_too(encoding):
    text = "日本語のメモ, решение \U0001f680\n"
    assert read_text(saved("notes.md", text * 3, encoding)) == text * 3


@pytest.mark.parametrize(
    "text", ["\u20ac", "~~", "\u2705 ok", "\u044f" * 9000, "\x1b[31mred\x1b[0m\n" * 9], ids=range(5)
)
def test_valid_utf8_is_never_taken_for_anything_else(text):
    assert read_text(saved("notes.md", text, "utf-8")) == text


def test_a_file_that_is_no_text_is_refused_by_name():
    Path("a.png").write_bytes(b"\x89PNG\r\n\x1a\n\x00\x81\x8d\xd8\x00\xd8\x00\x8f\x90")
    with pytest.raises(InvalidInput, match=r"a\.png: it is not text"):
        read_text(Path("a.png"))


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_settings_and_context(moothall, encoding):
    saved(".env", "# Caf\u00e9\nMOOTHALL_CONCURRENCY=7\n", encoding)
    saved("moothall.toml", "# Caf\u00e9 M\u00fcller\nqueue_limit = 9\n", encoding)
    assert (load_settings().concurrency, load_settings().queue_limit) == (7, 9)
    asked = moothall.json("ask", "Go?", "--context", saved("notes.md", WESTERN, encoding))
    assert asked["context"][0]["text"].strip() == WESTERN.strip()


def test_evidence_that_powershell_saved(desk, moothall):
    desk.open(topic=WESTERN)
    note, key = saved("note", checkpoint(desk).note, "utf-16"), saved("key", key_of(desk), "utf-16")
    bundle = saved("bundle.json", bundle_of(desk), "utf-16")
    assert moothall.json("verify", "--checkpoint", note, "--key", key)["authentic"]
    assert moothall.json("verify", "--bundle", bundle, "--key", key)["authentic"]
    assert moothall.json("replay", "--bundle", bundle, "--key", key)["ok"]
    subprocess.run([sys.executable, SCRIPT, bundle, "--key", key_of(desk)], check=True)
