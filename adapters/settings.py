"""Settings from flags, the environment, `.env` and `moothall.toml`, in that order."""

from pathlib import Path
from typing import Annotated, Any, Literal

from platformdirs import user_data_path
from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import (
    BaseSettings,
    EnvSettingsSource,
    InitSettingsSource,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from moothall.adapters.current_models import CURRENT_MODELS
from moothall.adapters.env_file import read_env
from moothall.adapters.files import place_in_toml, place_of_fault, read_toml
from moothall.application.messages.commands import CallOptions, Models, PriceList
from moothall.application.messages.fields import AuthorityUrl, explain
from moothall.domain.errors import InvalidInput
from moothall.domain.webhooks.attempts import RETRY_SECONDS

_lower = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
_commas = BeforeValidator(lambda v: v.replace(",", " ").split() if isinstance(v, str) else v)
_names = BeforeValidator(  # an agent's name may hold a space
    lambda v: [name.strip() for name in v.split(",") if name.strip()] if isinstance(v, str) else v
)
_Delay = Annotated[float, Field(gt=0, le=30 * 86_400)]
_OFF = ("false", "0", "no", "off", "disabled")
_unless_off = BeforeValidator(lambda value: str(value).strip().lower() not in _OFF)


def project_root() -> Path | None:
    here = Path.cwd()
    marks = (".git", "pyproject.toml")
    return next((p for p in (here, *here.parents) if any((p / m).exists() for m in marks)), None)


def _config_file(name: str) -> Path:
    """The file in the working folder, else the one at the project's root."""
    return Path(name) if Path(name).is_file() else (project_root() or Path()) / name


def _default_home() -> Path:
    root = project_root()
    return root / ".moothall" if root else user_data_path("moothall")


def _expanded(path: Path) -> Path:
    try:
        return path.expanduser()
    except RuntimeError:
        raise ValueError("names no user after its ~; for your own folder, begin with ~/") from None


def _unprefixed(name: str, default: object = None) -> Any:
    """A variable that other tools share, so it has no MOOTHALL_ in front."""
    return Field(default, validation_alias=name)


class Settings(CallOptions, BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="MOOTHALL_", env_ignore_empty=True, extra="ignore", str_strip_whitespace=True
    )

    home: Annotated[Path, AfterValidator(_expanded)] = Field(default_factory=_default_home)
    database_url: SecretStr | None = None
    models: Annotated[Models, NoDecode, _names] = ()
    prices: PriceList = Field(default_factory=dict)
    concurrency: int = Field(8, ge=1, le=1000)
    log_level: Annotated[Literal["debug", "info", "warning", "error"] | None, _lower] = None

    host: str = "127.0.0.1"
    port: int = Field(8880, ge=0, le=65_535)
    allowed_hosts: Annotated[tuple[str, ...], NoDecode, _commas] = ()
    http2: bool = False
    queue_limit: int = Field(256, ge=1, le=1_000_000)
    worker_runs: int = Field(50, ge=1, le=10_000)
    worker_metrics_port: int | None = Field(None, ge=0, le=65_535)
    drain_seconds: float = Field(8, ge=0, le=86_400)
    keep_alive: float = Field(15, gt=0, le=3600)
    timestamp_url: AuthorityUrl | None = Field(None, repr=False)
    timestamp_seconds: float = Field(3600, ge=1)
    retention_seconds: float = Field(3600, ge=0)
    webhook_allow_private: bool = False
    webhook_retry_seconds: Annotated[tuple[_Delay, ...], NoDecode, _commas] = RETRY_SECONDS
    public_url: AuthorityUrl | None = None
    oidc_issuer: AuthorityUrl | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: SecretStr | None = None
    oidc_scopes: str = "openid profile email"
    oidc_groups_claim: str = "groups"
    mcp_wait_seconds: float | None = Field(None, ge=0, le=86_400)

    openai_api_key: SecretStr | None = _unprefixed("openai_api_key")
    openai_base_url: str | None = _unprefixed("openai_base_url")
    openai_model: str = _unprefixed("openai_model", CURRENT_MODELS["openai"][0])
    openai_limit_field: Literal["max_tokens", "max_completion_tokens"] | None = None
    anthropic_api_key: SecretStr | None = _unprefixed("anthropic_api_key")
    anthropic_base_url: str | None = _unprefixed("anthropic_base_url")
    gemini_api_key: SecretStr | None = _unprefixed("gemini_api_key")
    google_api_key: SecretStr | None = _unprefixed("google_api_key")
    google_gemini_base_url: str | None = _unprefixed("google_gemini_base_url")
    ollama_api_key: SecretStr | None = _unprefixed("ollama_api_key")
    ollama_host: str | None = _unprefixed("ollama_host")
    openrouter_api_key: SecretStr | None = _unprefixed("openrouter_api_key")
    openrouter_base_url: str | None = _unprefixed("openrouter_base_url")
    compatible_api_key: SecretStr | None = None
    compatible_url: str | None = None

    github_token: SecretStr | None = _unprefixed("github_token")
    github_api_url: str = _unprefixed("github_api_url", "https://api.github.com")
    github_tools_enabled: Annotated[bool, _unless_off] = _unprefixed("github_tools_enabled", True)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        # The library's own source for `.env` reads one fixed encoding.
        values = read_env(_config_file(".env"), set(map(variable_of, cls.model_fields)))
        dotenv = EnvSettingsSource(settings_cls)
        dotenv.env_vars = {name.lower(): value for name, value in values.items()}
        toml = InitSettingsSource(settings_cls, _read_toml(_config_file("moothall.toml")))
        return init_settings, env_settings, dotenv, toml


def variable_of(setting: str) -> str:
    """The environment variable that gives a setting."""
    return str(Settings.model_fields[setting].validation_alias or f"moothall_{setting}").upper()


def settings_files() -> list[Path]:
    """Those that exist, the one that prevails first."""
    return [
        path.absolute() for path in map(_config_file, (".env", "moothall.toml")) if path.is_file()
    ]


def load_settings(**flags: Any) -> Settings:
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        first, path = error.errors()[0], _config_file("moothall.toml")
        written = _read_toml(path).get(str(first["loc"][0]))
        in_file = written is not None and (written == first["input"] or len(first["loc"]) > 1)
        place = f"{place_of_fault(path, first)}: the" if in_file else "The"
        raise InvalidInput(f"{place} setting {explain([first])}") from None
    except SettingsError:
        raise InvalidInput("The setting `prices` is not valid JSON.") from None


def _read_toml(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    values = {key.lower().replace("-", "_"): value for key, value in read_toml(path).items()}
    if unknown := sorted(values.keys() - Settings.model_fields.keys()):
        raise InvalidInput(f"{place_in_toml(path, unknown[:1])}: '{unknown[0]}' is not a setting.")
    values = {key: value for key, value in values.items() if str(value).strip()}  # as in `.env`
    # The file is also read from the folders below its own, and all of them must find one store.
    if isinstance(home := values.get("home"), str) and not home.startswith("~"):
        values["home"] = path.parent / home
    return values
