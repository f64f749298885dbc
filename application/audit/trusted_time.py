"""Having an authority timestamp a checkpoint, now or on a schedule, and checking such times."""

import asyncio

from moothall.application.audit.bundle_checks import verify_bundle
from moothall.application.audit.checkpoints import Checkpoints
from moothall.application.logging import log
from moothall.application.messages.checkpoints import (
    BundleFinding,
    ExportBundle,
    MakeCheckpoint,
    Timestamped,
    VerifyBundle,
)
from moothall.application.ports.signing import Keyring, Stamped, TimeAuthority
from moothall.application.ports.store import Store
from moothall.domain.errors import MoothallError
from moothall.domain.proofs.bundle import Bundle
from moothall.domain.proofs.signed_notes import to_base64


class Timestamps:
    def __init__(
        self, store: Store, keyring: Keyring, checkpoints: Checkpoints, authority: TimeAuthority
    ) -> None:
        self._store = store
        self._keyring = keyring
        self._checkpoints = checkpoints
        self._authority = authority

    def stamp(self, url: str) -> Timestamped:
        """No lock is held while the authority is asked. An earlier token is never replaced."""
        signed = self._checkpoints.checkpoint(MakeCheckpoint())
        token = self._authority.stamp(url, signed.note.encode())
        with self._keyring.held():
            if signed.size not in self._keyring.stamped_sizes():
                self._keyring.keep_stamped(signed.size, Stamped(signed.note, token))
        time = self._authority.time_of(token, signed.note.encode(), None)
        return Timestamped(**dict(signed), time=time, token=to_base64(token))

    def bundle(self, query: ExportBundle) -> Bundle:
        return self._checkpoints.bundle(query, self._authority)

    def verify_bundle(self, query: VerifyBundle) -> BundleFinding:
        data = query.bundle.encode(errors="surrogatepass")
        return verify_bundle(data, query.key, self._keyring.check, self._authority, query.tsa_cert)

    async def keep_stamping(self, url: str, seconds: float) -> None:
        """Until it is cancelled. A failure is logged, and the next round tries again."""
        while True:
            try:
                if await asyncio.to_thread(self._has_grown):
                    stamped = await asyncio.to_thread(self.stamp, url)
                    log.info("timestamped", size=stamped.size)
            except MoothallError as error:
                log.warning("timestamp_failed", code=error.code)
            await asyncio.sleep(seconds)

    def _has_grown(self) -> bool:
        with self._keyring.held():
            stamped = max(self._keyring.stamped_sizes(), default=0)
        with self._store.reading() as snapshot:
            return snapshot.log.length() > stamped
