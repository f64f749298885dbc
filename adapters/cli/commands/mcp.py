"""`mcp`."""

import gc
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

from typer import Option

from moothall.adapters import bootstrap
from moothall.adapters.cli import arguments as args
from moothall.adapters.formats.debate_hall.folders import state_folder
from moothall.adapters.formats.debate_hall.importing import import_folder
from moothall.adapters.settings import load_settings
from moothall.application.messages.caller import Caller
from moothall.domain.errors import MoothallError

if TYPE_CHECKING:
    from moothall.application.app import Client


class Tools(StrEnum):
    ALL = "all"
    CORE = "core"


def mcp(
    tools: Annotated[
        Tools, Option(case_sensitive=False, help="core offers only those for asking and finding.")
    ] = Tools.ALL,
) -> None:
    """Serve MCP on standard input and output, in place of debate-hall-mcp."""
    gc.disable()  # until it serves: a client waits for the imports, and they leave no garbage
    caller = Caller(args.caller().actor.model_copy(update={"kind": "client", "via": "mcp"}))
    with args.connect() as opened:
        client = opened.application.client(caller)
        for problem in _import_new_threads(client):
            from moothall.adapters.cli.output.terminal import say

            say(f"Not imported: {problem}", stderr=True)
        bootstrap.serve_mcp(client, load_settings().mcp_wait_seconds, core=tools is Tools.CORE)


def _import_new_threads(client: "Client") -> list[str]:
    """Import from the old state folder. A failure there must not stop the server starting."""
    try:
        report = args.wait_for(import_folder(client, state_folder()))
    except MoothallError as error:
        return [str(error)]
    return [f"{file.file}: {file.problem}" for file in report.files if file.problem]
