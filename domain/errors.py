"""Requests that cannot be honoured. Expected misfortune, such as a timeout, is an event instead."""

from typing import ClassVar, Self


class MoothallError(Exception):
    """Carries one sentence for the user, and the gRPC name of its kind."""

    code: ClassVar[str]
    field: str | None = None
    """The request's field that is at fault, for a sentence that does not name it in backticks."""

    def about(self, field: str) -> Self:
        self.field = field
        return self


class InvalidInput(MoothallError):
    code = "invalid_argument"


class NotFound(MoothallError):
    code = "not_found"


class AlreadyExists(MoothallError):
    code = "already_exists"


class Refused(MoothallError):
    """The request is well formed, but the debate's state or rules do not allow it."""

    code = "failed_precondition"


class Superseded(Refused):
    """A runner's report came too late: the debate has moved on."""


class Held(Refused):
    """A legal hold stands in the way of an erasure."""


class Conflict(MoothallError):
    """Another writer or runner got there first."""

    code = "aborted"


class Unauthenticated(MoothallError):
    code = "unauthenticated"


class Busy(MoothallError):
    """The queue of debates to run is full. Nothing was changed, unless the message says so."""

    code = "resource_exhausted"


class Forbidden(MoothallError):
    code = "permission_denied"


class Unavailable(MoothallError):
    """The store cannot be used right now. Nothing was changed, unless the message says so."""

    code = "unavailable"


class NewerVersion(MoothallError):
    """What is stored is sound, as far as can be told, but a later release wrote it."""

    code = "failed_precondition"

    def __init__(self, what: str) -> None:
        super().__init__(f"A newer version of moothall wrote {what}; upgrade to read it.")


class Damaged(MoothallError):
    """What is stored is not what was recorded."""

    code = "data_loss"
