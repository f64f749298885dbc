"""`moothall.v1.AuditService`: checkpoints and bundles. A failed check is an answer: see `ok`."""

from moothall.adapters.formats.export import Export, export_bundle
from moothall.adapters.http.routing import TheHall, service
from moothall.application.messages import checkpoints as messages

router = service("AuditService")


@router.post("/Checkpoint")
def checkpoint(
    hall: TheHall, command: messages.MakeCheckpoint | None = None
) -> messages.SignedCheckpoint:
    """Sign the log's size and root hash. Keep `note` where the operator cannot change it."""
    return hall.checkpoints.checkpoint(command or messages.MakeCheckpoint())


@router.post("/GetVerifierKey")
def verifier_key(hall: TheHall, query: messages.GetVerifierKey | None = None) -> messages.PublicKey:
    return hall.checkpoints.verifier_key(query or messages.GetVerifierKey())


@router.post("/VerifyCheckpoint")
def verify_checkpoint(query: messages.VerifyCheckpoint, hall: TheHall) -> messages.Finding:
    return hall.checkpoints.verify_checkpoint(query)


@router.post("/ExportBundle")
def bundle(request: messages.ExportBundle, hall: TheHall) -> Export:
    return export_bundle(hall.checkpoints, request)


@router.post("/VerifyBundle")
def verify_bundle(query: messages.VerifyBundle, hall: TheHall) -> messages.BundleFinding:
    return hall.checkpoints.verify_bundle(query)
