"""A seat's own instructions, from an agent file or a prompt file."""

import os
from pathlib import Path

from moothall.adapters.files import read_text
from moothall.adapters.mcp.tiers.schema import Role
from moothall.adapters.mcp.tiers.search_paths import USER_FOLDER, first_file
from moothall.domain.errors import InvalidInput, NotFound

_PATH_STARTS = ("./", "../", ".\\", "..\\", "~/")


def agent_brief(role: str) -> str | None:
    name = f"{role.lower().replace(' ', '-')}.oct.md"
    if Path(name).name != name:  # a role's name never leads out of the folder
        return None
    folders = ["agents"]
    if os.environ.get("HESTAI_INTEGRATION", "").strip().lower() == "true":
        folders.append(".hestai-sys/library/agents")
    path = first_file(Path(folder, name) for folder in folders)
    return _read(path) if path else None


def role_brief(seat: str, role: Role) -> str | None:
    """The seat's instructions, or None if it keeps the protocol's own."""
    if role.role and (brief := agent_brief(role.role)):
        return brief
    given = role.prompt_file
    if given is None:
        return None
    if Path(given).is_absolute() or given.startswith(_PATH_STARTS):
        places = [Path(given)]
    else:
        name = f"{seat.lower()}-{given}.oct.md"
        places = [folder / "prompts" / name for folder in (Path(), USER_FOLDER)]
    if path := first_file(places):
        return _read(path)
    raise NotFound(f"There is no prompt file for {seat} at {' or '.join(map(str, places))}.")


def _read(path: Path) -> str:
    if brief := read_text(path).strip():
        return brief
    raise InvalidInput(f"The prompt file {path} is empty.")
