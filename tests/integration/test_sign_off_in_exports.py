"""Sign-off in each export and in the terminal UI."""

import asyncio
import json
from pathlib import Path

import pytest

from moothall.adapters.formats.bundle import verify_bundle_file
from moothall.adapters.formats.export import ExportDebate, export
from moothall.application.messages import commands
from moothall.application.messages.workspaces import SetPolicy
from support.organisation import Member, signed_in, with_key, workspaces
from support.tui import terminal

NOTE = "<b>Too soon</b> [red]x[/] \x1b[2J"


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def sign(desk):
    """Signs `d`, which needs one approval, with the key of that name."""
    workspaces(desk, "legal")
    Member(desk)(SetPolicy, workspace="legal", approvals=1)
    desk.ask(workspace="legal")
    return lambda name, verdict, note=None: with_key(desk, name, "legal")(
        commands.SignOff, id="d", verdict=verdict, note=note
    )


def exported(desk, format_):
    return export(desk.client, ExportDebate(id="d", format=format_)).content


def adr_status(desk):
    return exported(desk, "adr").partition("## Status\n\n")[2].splitlines()[0]


def test_an_adr_is_accepted_only_while_it_is_signed_off(desk, sign):
    assert adr_status(desk) == "Proposed (not signed off)"
    sign("counsel", "approved")
    assert adr_status(desk) == "Accepted"
    sign("auditor", "rejected")
    assert adr_status(desk) == "Rejected (at sign-off)"


@pytest.mark.parametrize("format_", ["markdown", "adr", "html"])
def test_a_document_names_the_signers_and_keeps_a_note_as_text(desk, sign, format_):
    assert "Sign-off is pending, with 0 of 1 required approval." in exported(desk, format_)
    sign("counsel", "approved")
    assert "Signed off, with 1 of 1 required approval." in exported(desk, format_)
    sign("auditor", "rejected", NOTE)
    document = exported(desk, format_)
    for words in ("Rejected at sign-off by auditor.", "counsel", "Too soon"):
        assert words in document
    assert "<b>Too soon</b>" not in document
    assert "\x1b" not in document


@pytest.mark.parametrize("format_", ["markdown", "adr", "html"])
def test_a_document_is_silent_where_nobody_signed_or_need(desk, format_):
    desk.ask()
    document = exported(desk, format_).lower()
    assert [word for word in ("sign-off", "signed off", "workspace") if word in document] == []


def test_a_bundle_proves_the_sign_off_and_knows_a_person_by_their_id(desk, sign):
    signer = signed_in(desk, "Quill Marsh", "legal")
    signer(commands.SignOff, id="d", verdict="approved", note="Read in full.")
    bundle = exported(desk, "bundle")
    last = json.loads(json.loads(bundle)["events"][-1]["stored"])
    assert (last["type"], last["data"]["verdict"]) == ("decision.signed_off", "approved")
    assert last["actor"]["name"] == signer.client.caller.actor.name
    assert ("Read in full." in bundle, "Quill" in bundle) == (True, False)
    path = Path("d.bundle.json")
    path.write_text(bundle, "utf-8")
    assert verify_bundle_file(path, None).ok
    path.write_text(bundle.replace(r"\"approved\"", r"\"rejected\""), "utf-8")
    assert not verify_bundle_file(path, None).ok


@pytest.mark.anyio
async def test_the_terminal_ui_shows_the_sign_off_and_a_hold(desk, sign):
    await asyncio.to_thread(sign, "auditor", "rejected", NOTE)
    desk.do(commands.PlaceHold, reason="Case [b]12")
    async with terminal(desk, (240, 90)) as ui:
        await ui.sees("nightly")
        await ui.press("down")
        await ui.sees("Rejected at sign-off by auditor.", "Case [b]12", r"[red]x[/] \x1b[2J")
        assert "\x1b" not in ui.screen
