"""`moothall.v1.AuditService`: checkpoints and bundles. A failed check is an answer: see `ok`."""

from moothall.adapters.formats.export import Export, export_bundle
from moothall.adapters.http.routing import TheClient, service
from moothall.application.messages import checkpoints as messages

router = service("AuditService")


@router.post("/Checkpoint")
async def checkpoint(
    client: TheClient, command: messages.MakeCheckpoint | None = None
) -> messages.SignedCheckpoint:
    """Sign the log's size and root hash. Keep `note` where the operator cannot change it."""
    return await client.execute(command or messages.MakeCheckpoint())


@router.post("/GetVerifierKey")
def verifier_key(
    client: TheClient, query: messages.GetVerifierKey | None = None
) -> messages.PublicKey:
    return client.query(query or messages.GetVerifierKey())


@router.post("/VerifyCheckpoint")
def verify_checkpoint(query: messages.VerifyCheckpoint, client: TheClient) -> messages.Finding:
    return client.query(query)


@router.post("/ExportBundle")
def bundle(request: messages.ExportBundle, client: TheClient) -> Export:
    return export_bundle(client, request)


@router.post("/VerifyBundle")
def verify_bundle(query: messages.VerifyBundle, client: TheClient) -> messages.BundleFinding:
    return client.query(query)
