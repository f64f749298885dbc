"""Short verbs for the notary, and the second verifier."""

import runpy

from moothall.adapters.formats.export import export_bundle
from moothall.application.messages import checkpoints as messages
from support.command_line import ROOT

SCRIPT = ROOT / "docs/verify_bundle.py"
second_verifier = runpy.run_path(str(SCRIPT))["main"]


def checkpoint(desk):
    return desk.services.checkpoints.checkpoint(messages.MakeCheckpoint())


def key_of(desk):
    return desk.services.checkpoints.verifier_key(messages.GetVerifierKey()).key


def against(desk, note, key):
    return desk.services.checkpoints.verify_checkpoint(
        messages.VerifyCheckpoint(checkpoint=note, key=key)
    )


def bundle_of(desk, debate_id="d", withhold=()):
    request = messages.ExportBundle(id=debate_id, withhold=withhold)
    return export_bundle(desk.client, request).content
