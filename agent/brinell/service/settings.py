"""The settings file, with the environment and secret files laid over it."""

import os
import re
import socket
import tomllib
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_core import ErrorDetails
from pydantic_settings import (
    BaseSettings,
    EnvSettingsSource,
    NestedSecretsSettingsSource,
    SecretsSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from brinell.alarms.alarm import AlarmTiming
from brinell.alarms.store import SensorRecord
from brinell.diagnosis.machine import Machine
from brinell.errors import BrinellError
from brinell.ingest.wire.routing import check_sources
from brinell.ingest.wire.settings import WireSettings
from brinell.options import Options

PREFIX = "BRINELL_"
SECRETS_VARIABLE = "BRINELL_SECRETS_DIR"
MAX_FILE_BYTES = 10_000_000


def _beside_settings(path: Path, info: ValidationInfo) -> Path:
    return Path(info.context or "") / path.expanduser()


def _fits_in_topics(name: str) -> str:
    if not re.fullmatch(r"[\w.-]{1,100}", name):
        raise ValueError("use 1 to 100 letters, digits, dots, dashes or underscores")
    return name


def _not_empty(tables: tuple[object, ...]) -> tuple[object, ...]:
    """`min_length` would also complain of a lone table that is refused for another reason."""
    if not tables:
        raise ValueError("give at least one [[sensors]] table")
    return tables


AgentName = Annotated[str, AfterValidator(_fits_in_topics)]
LocalPath = Annotated[Path, AfterValidator(_beside_settings)]
Port = Annotated[int, Field(ge=1, le=65535)]


class TlsSettings(Options):
    """The broker's certificate and name are always verified."""

    ca_file: LocalPath | None = None  # None: the system's authorities
    cert_file: LocalPath | None = None
    key_file: LocalPath | None = None

    @model_validator(mode="after")
    def _key_has_certificate(self) -> Self:
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs cert_file")
        return self


class MqttSettings(Options):
    host: str = Field("127.0.0.1", min_length=1)
    port: Port | None = None  # None: 1883, or 8883 with TLS
    protocol: Literal["3.1.1", "5"] = "3.1.1"
    username: str | None = None
    password: SecretStr | None = None
    password_file: LocalPath | None = None
    tls: TlsSettings | None = None
    qos: int = Field(0, ge=0, le=1)  # of the sample subscriptions
    keepalive: int = Field(30, ge=1, le=65535)

    @field_validator("protocol", mode="before")
    @classmethod
    def _five_needs_no_quotes(cls, protocol: object) -> object:
        return str(protocol)

    @model_validator(mode="after")
    def _one_password_with_its_user(self) -> Self:
        if self.password and self.password_file:
            raise ValueError("give password or password_file, not both")
        if (self.password or self.password_file) and self.username is None:
            raise ValueError("a password needs a username")
        return self

    @property
    def address(self) -> tuple[str, int]:
        return self.host, self.port or (8883 if self.tls else 1883)


class HttpSettings(Options):
    host: str = Field("127.0.0.1", min_length=1)
    port: Port = 9464


class Limits(Options):
    sensors: int = Field(1000, ge=1)
    queue_mb: float = Field(128, ge=1)
    history_mb: float = Field(500, ge=1)


class SensorSettings(WireSettings, Machine):
    model: LocalPath | None = None
    stale_after: float = Field(30, gt=0)


class Settings(Options):
    name: AgentName = Field(default_factory=socket.gethostname)
    model: LocalPath | None = None
    state_dir: LocalPath = Field(Path("state"), validate_default=True)
    mqtt: MqttSettings = MqttSettings()
    http: HttpSettings = HttpSettings()
    alarm: AlarmTiming = AlarmTiming()
    limits: Limits = Limits()
    sensors: Annotated[tuple[SensorSettings, ...], AfterValidator(_not_empty)]

    def model_for(self, sensor: SensorSettings) -> Path | None:
        return sensor.model or self.model

    def source_of(self, record: SensorRecord) -> int | None:
        """Which table a stored sensor came in by. The only one on its topic may change `where`."""
        sources = [index for index, table in enumerate(self.sensors) if table.topic == record.topic]
        if len(sources) > 1:
            sources = [index for index in sources if self.sensors[index].where == record.where]
        return sources[0] if sources else None


class _Overrides(BaseSettings, Settings):
    """Tells pydantic-settings' sources how variables and secret files are named."""

    model_config = SettingsConfigDict(env_prefix=PREFIX, env_nested_delimiter="__")


def load_settings(path: Path) -> Settings:
    """Paths in the result are absolute, taken from the settings file's folder."""
    values = _merge(_read_toml(path), _overrides())
    try:
        settings = Settings.model_validate(values, context=path.absolute().parent)
        check_sources(settings.sensors)
    except ValidationError as error:
        problems = "; ".join(_describe(problem) for problem in error.errors())
        raise BrinellError(f"{path}: {problems}") from None
    except BrinellError as error:
        raise BrinellError(f"{path}: {error}") from None
    return settings


def broker_settings() -> MqttSettings:
    """For a command that runs with no settings file: variables and secret files alone."""
    try:
        return MqttSettings.model_validate(_overrides().get("mqtt", {}), context=Path.cwd())
    except ValidationError as error:
        problems = "; ".join(map(_describe, error.errors()))
        raise BrinellError(f"{PREFIX}MQTT__* variables: {problems}") from None


def _read_toml(path: Path) -> dict[str, object]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise BrinellError(f"{path}: larger than {MAX_FILE_BYTES:,} bytes")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise BrinellError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise BrinellError(f"{path}: TOML must be saved as UTF-8") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BrinellError(f"{path}: not valid TOML: {error}") from error


def _overrides() -> dict[str, object]:
    _refuse_unknown_variables()
    try:
        secrets = NestedSecretsSettingsSource(
            SecretsSettingsSource(_Overrides),
            secrets_dir=os.environ.get(SECRETS_VARIABLE),
            secrets_dir_missing="error",
        )
        return _merge(secrets(), EnvSettingsSource(_Overrides)())
    except (SettingsError, OSError) as error:
        raise BrinellError(f"{PREFIX}* variables or secret files: {error}") from None


def _refuse_unknown_variables() -> None:
    """pydantic-settings passes over a variable whose first part matches no key."""
    for variable in os.environ:
        if variable.upper().startswith(PREFIX) and variable != SECRETS_VARIABLE:
            key = variable[len(PREFIX) :].lower().partition("__")[0]
            if key not in Settings.model_fields:
                raise BrinellError(
                    f"{variable} names no setting; two underscores part a table from its key, "
                    f"as in {PREFIX}MQTT__HOST"
                )


def _merge(under: dict[str, object], over: dict[str, object]) -> dict[str, object]:
    merged = dict(under)
    for key, value in over.items():
        old = merged.get(key)
        both_tables = isinstance(old, dict) and isinstance(value, dict)
        merged[key] = _merge(old, value) if both_tables else value  # type: ignore[arg-type]
    return merged


def _describe(problem: ErrorDetails) -> str:
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"])
    cause = "unknown setting" if problem["type"] == "extra_forbidden" else problem["msg"]
    return f"{key.lstrip('.')}: {cause.removeprefix('Value error, ')}"
