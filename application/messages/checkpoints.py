"""Requests for checkpoints and bundles, and their answers."""

from typing import Annotated

from pydantic import Field

from moothall.application.messages.fields import AuthorityUrl, Count, DebateId
from moothall.application.messages.requests import Command, Query, StoreQuery
from moothall.domain.proofs.bundle import Bundle
from moothall.domain.proofs.checkpoints import MAX_CHECKPOINT_BYTES
from moothall.domain.scopes import Scope
from moothall.domain.values import MAX_TURNS, Value

_Key = Annotated[str | None, Field(description="A verifier key that you already trust.")]


class MakeCheckpoint(Command["SignedCheckpoint"]):
    needs, store_wide = Scope.READ, False


class TimestampLog(Command["Timestamped"]):
    """Make a checkpoint, have an RFC 3161 authority timestamp it, and keep the token."""

    local_only = "A timestamp calls a URL from this machine"

    url: AuthorityUrl = Field(repr=False)


class GetVerifierKey(Query["PublicKey"]):
    pass


class VerifyCheckpoint(StoreQuery["Finding"]):
    checkpoint: str = Field(max_length=MAX_CHECKPOINT_BYTES, description="The signed note.")
    key: _Key = None


class ExportBundle(Query[Bundle]):
    whole_record = True

    id: DebateId
    withhold: tuple[Count, ...] = Field(
        (), max_length=MAX_TURNS, description="The indexes of turns whose words are left out."
    )


class VerifyBundle(Query["BundleFinding"]):
    bundle: str = Field(description="The file's content, as one string.")
    key: _Key = None
    tsa_cert: str | None = Field(None, description="A timestamp authority's root, as PEM.")


class SignedCheckpoint(Value):
    note: str
    origin: str
    size: int
    root: str


class Timestamped(SignedCheckpoint):
    time: str = Field(description="As the authority says; nobody has checked its certificate.")
    token: str = Field(description="Its response, in base64.")


class ProvenTime(Value):
    first: int
    last: int
    existed_by: str = Field(description="For the events from the one `seq` to the other.")


class PublicKey(Value):
    key: str


class Finding(Value):
    ok: bool
    authentic: bool = Field(False, description="It is `ok`, and was signed by the key given.")
    problem: str | None = None
    origin: str | None = None
    size: int | None = Field(None, description="The events that the checkpoint covers.")
    checked: tuple[str, ...] = ()
    not_checked: tuple[str, ...] = ()


class BundleFinding(Finding):
    id: str | None = Field(None, description="The debate's id, or its UUID if that was erased.")
    events: int = 0
    texts: int = 0
    erased: int = 0
    withheld: int = 0
    withheld_turns: tuple[int, ...] = ()
    timestamps: int = 0
    times: tuple[ProvenTime, ...] = Field((), description="Only with an authority's certificate.")
