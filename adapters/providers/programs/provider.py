"""A provider that runs a local assistant program, which its user has signed in to."""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from moothall.adapters.providers.http.reply_assembly import Assembly, Piece
from moothall.adapters.providers.json_access import dig
from moothall.adapters.providers.programs.assistants import DIALECTS, as_api_error
from moothall.adapters.providers.programs.sign_ins import SignIn
from moothall.adapters.providers.programs.subprocess import (
    MAX_OUTPUT_BYTES,
    Child,
    TooMuchOutput,
    running,
)
from moothall.adapters.providers.secret_filter import Secrets
from moothall.domain.errors import InvalidInput
from moothall.domain.events.fields import CallSettings, Fault
from moothall.domain.parsing.model_reply import Reply
from moothall.domain.prompts.prompt import Prompt
from moothall.domain.texts import clean

_QUOTED_ERROR_CHARS = 1000


def locate(program: str) -> str:
    if not (found := shutil.which(program)):
        raise InvalidInput(f"The program `{program}` is not on PATH; install it and sign in.")
    return str(Path(found).absolute())


class Program:
    window = None

    def __init__(self, program: str, model: str) -> None:
        self.endpoint = f"cli:{program}"
        self._program = program
        self._model = model
        self._dialect = DIALECTS[program]

    async def aclose(self) -> None:
        pass

    async def complete(
        self, prompt: Prompt, settings: CallSettings, on_text: Callable[[str], None] | None = None
    ) -> Reply:
        environment = {k: v for k, v in os.environ.items() if not k.startswith("MOOTHALL_")}
        keys = [v for k, v in environment.items() if k.endswith(("_API_KEY", "_TOKEN"))]
        sign_in = self._dialect.sign_in()
        environment.update(sign_in.environment)
        secrets = Secrets([*keys, *sign_in.secrets])
        assembly = Assembly(f"`{self._program}`", secrets, on_text)
        try:
            with self._prepared(sign_in, prompt.arguments) as (command, folder):
                async with running(command, self._input(prompt), folder, environment) as child:
                    await self._listen(child, assembly, secrets)
        except TooMuchOutput:
            flood = f"printed more than {MAX_OUTPUT_BYTES >> 20} MB"
            raise assembly.failure(Fault.MALFORMED, flood, retry=False) from None
        except (OSError, InvalidInput) as error:
            cause = f"could not be run: {error}"
            raise assembly.failure(Fault.UNREACHABLE, cause, retry=False) from None
        return assembly.reply()

    @contextmanager
    def _prepared(
        self, sign_in: SignIn, extra: tuple[str, ...]
    ) -> Iterator[tuple[list[str], Path]]:
        """The command, and an empty folder to run it in."""
        with TemporaryDirectory(prefix="moothall-", ignore_cleanup_errors=True) as private:
            for name, content in {**self._dialect.files, **sign_in.files}.items():
                Path(private, name).write_text(content)
            folder = Path(private, "empty")
            folder.mkdir()
            given = (*self._dialect.arguments, *sign_in.arguments)
            arguments = [argument.replace("{files}", private) for argument in given]
            model = [f"--model={self._model}"] if self._model else []
            yield [locate(self._program), *arguments, *model, *extra], folder

    def _input(self, prompt: Prompt) -> bytes:
        """The prompt for stdin, since other users can read arguments. Never starts a `/command`."""
        text = clean(f"Instructions:\n{prompt.system}\n\n{prompt.user}")
        return (
            re.sub(r"(?<!\\)@", r"\\@", text) if self._dialect.attaches_files else text
        ).encode()

    async def _listen(self, child: Child, assembly: Assembly, secrets: Secrets) -> None:
        explained, plain, stray, printed = False, True, b"", bytearray()
        while line := await child.line():
            printed += line
            try:
                event = json.loads(line)
                plain = plain and dig(event, "type") not in self._dialect.events
                piece = self._dialect.read(event)
            except (ValueError, TypeError, RecursionError):
                stray = line.strip() or stray  # a notice; or, if nothing follows, the cause
                continue
            assembly.add(piece)
            explained = explained or bool(piece.error)
            if piece.finish:
                await child.exit_status()
                return
        status = await child.exit_status()
        if plain and status == 0 and (text := printed.decode("utf-8-sig", "replace").strip()):
            assembly.add(Piece(whole_text=text, finish="stop"))
            return
        said = secrets.hide(child.errors or stray.decode(errors="replace"))[-_QUOTED_ERROR_CHARS:]
        if not explained and (status or said):
            assembly.add(Piece(error=as_api_error(f"exit status {status}: {said or 'no message'}")))
