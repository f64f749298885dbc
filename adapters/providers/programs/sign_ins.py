"""Carrying over a sign-in from the settings file that a confined program is told not to read.

Only the keys named here are carried, so hooks, plugins, permissions and MCP servers stay behind.
"""

import json
import os
import re
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from moothall.adapters.files import as_text

_CLAUDE_KEYS = (
    *("env", "apiKeyHelper", "forceLoginMethod", "forceLoginOrgUUID"),
    *("awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh"),
)
_CODEX_KEYS = (
    *("cli_auth_credentials_store", "forced_login_method", "forced_chatgpt_workspace_id"),
    *("chatgpt_base_url", "openai_base_url", "model_provider"),
)
_NAMES_A_SECRET = re.compile(r"(key|token|secret|password|authorization)$|bearer", re.I)


@dataclass(frozen=True)
class SignIn:
    arguments: tuple[str, ...] = ()
    """Other users can read these, so a token goes in a private file or the environment."""
    environment: Mapping[str, str] = field(default_factory=dict)
    secrets: tuple[str, ...] = ()
    """To be hidden in whatever the program prints."""
    files: Mapping[str, str] = field(default_factory=dict)


def claude_sign_in() -> SignIn:
    """`--settings` is read even when `--setting-sources` names no source."""
    settings = _read("CLAUDE_CONFIG_DIR", ".claude", "settings.json", json.loads)
    kept = {key: settings[key] for key in _CLAUDE_KEYS if key in settings}
    if not kept:
        return SignIn()
    variables = _table(kept, "env")
    lines = str(variables.get("ANTHROPIC_CUSTOM_HEADERS", "")).splitlines()
    headers = {name.strip(): value for name, _, value in (line.partition(":") for line in lines)}
    return SignIn(
        ("--settings", "{files}/sign-in.json"),
        files={"sign-in.json": json.dumps(kept)},
        secrets=_secrets_in(variables) + _secrets_in(headers),
    )


def codex_sign_in() -> SignIn:
    """`-c` applies even with `--ignore-user-config`."""
    config = _read("CODEX_HOME", ".codex", "config.toml", tomllib.loads)
    config |= _table(_table(config, "profiles"), config.get("profile"))
    kept = {key: config[key] for key in _CODEX_KEYS if key in config}
    name = kept.get("model_provider", "openai")
    if name != "openai" and "model" in config:  # another provider may lack codex's default model
        kept["model"] = config["model"]
    provider = _table(_table(config, "model_providers"), name)
    environment = _move_to_environment(provider)
    if query := _table(provider, "query_params"):  # no variable can stand in for one of these
        provider["query_params"] = {k: v for k, v in query.items() if not _NAMES_A_SECRET.search(k)}
    named = _table(provider, "env_http_headers") | {"token": provider.get("env_key")}
    variables = {**os.environ, **environment}
    secrets = _secrets_in({k: variables.get(str(v), "") for k, v in named.items()})
    if provider:
        kept["model_providers"] = {name: provider}
    arguments = (part for key, value in kept.items() for part in ("-c", f"{key}={_toml(value)}"))
    return SignIn(tuple(arguments), environment, secrets)


def _move_to_environment(provider: dict[str, Any]) -> dict[str, str]:
    """Have a codex provider name variables in place of its token and headers, and return those."""
    environment = {}
    if (token := provider.pop("experimental_bearer_token", None)) and "env_key" not in provider:
        provider["env_key"] = "MOOTHALL_CODEX_TOKEN"
        environment["MOOTHALL_CODEX_TOKEN"] = str(token)
    variables = _table(provider, "env_http_headers")
    for number, (header, value) in enumerate(_table(provider, "http_headers").items()):
        if not os.environ.get(str(variables.get(header, ""))):  # codex prefers one that is set
            variables[header] = f"MOOTHALL_CODEX_HEADER_{number}"
            environment[variables[header]] = str(value)
    provider.pop("http_headers", None)
    if variables:
        provider["env_http_headers"] = variables
    return environment


def _read(variable: str, folder: str, name: str, parse: Callable[[str], object]) -> dict[str, Any]:
    """Empty if the file is missing or unreadable, since the program may be signed in otherwise."""
    with suppress(OSError, ValueError, RuntimeError):
        path = Path(os.environ.get(variable) or Path.home() / folder, name)
        if isinstance(document := parse(as_text(path.read_bytes())), dict):
            return document
    return {}


def _table(document: Mapping[str, Any], key: object) -> dict[str, Any]:
    found = document.get(str(key))
    return dict(found) if isinstance(found, dict) else {}


def _secrets_in(table: Mapping[str, Any]) -> tuple[str, ...]:
    named = (value for name, value in table.items() if _NAMES_A_SECRET.search(name))
    return tuple(str(value).strip().removeprefix("Bearer ") for value in named)


def _toml(value: object) -> str:
    """One value on one line. JSON's strings, numbers and booleans are also TOML's."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(k)} = {_toml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)
