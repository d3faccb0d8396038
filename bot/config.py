"""The operator's settings, from config.toml and the environment. The environment wins."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import (
    BaseSettings,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from amhate.errors import AmhateError
from bot.core.i18n import Language
from bot.core.settings import Preset, Settings, ZoneName

DEFAULT_FILE = Path("config.toml")
DEFAULT_DATA = Path("data")
MAX_FILE_BYTES = 1_000_000


def _address(url: str) -> str:
    if url.partition("://")[0] not in {"http", "https", "ws", "wss"}:
        raise ValueError("must be a whole address, such as https://example.org")
    return url.rstrip("/")


def _trimmed(secret: SecretStr | None) -> SecretStr | None:
    """An empty string, as in the example file, means that there is none."""
    return SecretStr(text) if secret and (text := secret.get_secret_value().strip()) else None


def _listed(ids: object) -> object:
    return (
        ids.strip("[] ").replace(",", " ").split()
        if isinstance(ids, str)
        else [ids]
        if isinstance(ids, int)
        else ids
    )


Address = Annotated[str, AfterValidator(_address)]
Secret = Annotated[SecretStr | None, AfterValidator(_trimmed)]
Listed = BeforeValidator(_listed)
AnyCase = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)
PortNumber = Annotated[int, Field(ge=1, le=65535)]


def reveal(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value() if secret else None


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class PlatformConfig(Section):
    token: Secret = None
    allowed_groups: Annotated[frozenset[int], NoDecode, Listed] = frozenset()
    """If any are listed, the bot leaves every other group."""


class TelegramConfig(PlatformConfig):
    api_url: Address = "https://api.telegram.org"
    webhook_url: Address | None = None
    """The public address that Telegram posts to. Without one, the bot polls."""
    webhook_host: str = "127.0.0.1"
    webhook_port: PortNumber = 8443
    webhook_secret: Secret = None
    """Made at each start if not given."""


class DiscordConfig(PlatformConfig):
    api_url: Address | None = None
    gateway_url: Address | None = None
    catch_up_hours: Annotated[float, Field(ge=0, le=14 * 24)] = 24
    """How far back each channel is read after a restart."""
    shard_count: Annotated[int, Field(ge=1)] | None = None
    shard_ids: Annotated[list[int] | None, NoDecode, Listed] = None
    """The shards that this process runs. All of them if not given."""

    @model_validator(mode="after")
    def _shards_exist(self) -> Self:
        if any(not 0 <= shard < (self.shard_count or 0) for shard in self.shard_ids or ()):
            raise ValueError("each of shard_ids must be from 0 to shard_count - 1")
        return self


class DatabaseConfig(Section):
    url: Secret = None
    """SQLite in the data folder if not given."""
    key: Secret = None
    """The encryption key. Kept in a file in the data folder if not given."""


class ClassifierConfig(Section):
    model: Path | None = None
    device: str = "auto"
    url: Address | None = None
    key: Secret = None


class PolicyConfig(Section):
    default_preset: Annotated[Preset, AnyCase] = "review"
    default_language: Annotated[Language, AnyCase] = "en"
    default_timezone: ZoneName = "Africa/Addis_Ababa"

    def for_new_group(self) -> Settings:
        return Settings(
            preset=self.default_preset, language=self.default_language, timezone=self.default_timezone
        )


class MonitoringConfig(Section):
    host: str = "127.0.0.1"
    port: PortNumber | None = None
    """Serves /health and /metrics if given."""


class LogConfig(Section):
    level: Annotated[Literal["debug", "info", "warning", "error"], AnyCase] = "info"
    format: Annotated[Literal["auto", "text", "json"], AnyCase] = "auto"
    """`auto` is text on a terminal and JSON elsewhere."""


class Config(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="AMHATE_", env_nested_delimiter="__", env_ignore_empty=True, extra="forbid"
    )

    data_dir: Annotated[
        Path, BeforeValidator(lambda path: path or DEFAULT_DATA), AfterValidator(Path.expanduser)
    ] = DEFAULT_DATA
    telegram: TelegramConfig = TelegramConfig()
    discord: DiscordConfig = DiscordConfig()
    database: DatabaseConfig = DatabaseConfig()
    classifier: ClassifierConfig = ClassifierConfig()
    policy: PolicyConfig = PolicyConfig()
    monitoring: MonitoringConfig = MonitoringConfig()
    log: LogConfig = LogConfig()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings

    @property
    def platforms(self) -> dict[str, PlatformConfig]:
        """Those that have a token."""
        both: dict[str, PlatformConfig] = {"telegram": self.telegram, "discord": self.discord}
        return {name: section for name, section in both.items() if section.token}

    @property
    def secrets(self) -> list[str]:
        """Every value that must stay out of the logs."""
        values = (value for _, section in self if isinstance(section, Section) for _, value in section)
        return [reveal(value) or "" for value in values if isinstance(value, SecretStr)]

    @classmethod
    def _is_ours(cls, variable: str) -> bool:
        """Whether a variable is meant as one of these settings. Other commands have variables too."""
        sections = tuple(f"AMHATE_{name.upper()}_" for name in cls.model_fields)
        return variable.startswith("AMHATE_") and ("__" in variable or variable.startswith(sections))

    @classmethod
    def load(cls, path: Path | None = None) -> Self:
        """Reads `path`, or config.toml in the working folder if there is one."""
        path = path or (DEFAULT_FILE if DEFAULT_FILE.exists() else None)
        given = _read(path) if path else {}
        # pydantic-settings would pass over a misspelt section's variable, and obey a key such as _env_file.
        for name in [*given, *filter(cls._is_ours, os.environ)]:
            if name.lower().removeprefix("amhate_").partition("__")[0] not in cls.model_fields:
                raise _unknown(name)
        try:
            return cls(**given)  # type: ignore[arg-type]
        except SettingsError as error:
            raise AmhateError(f"Bad setting in the environment: {error}.") from None
        except ValidationError as errors:
            first = errors.errors()[0]
            key = ".".join(map(str, first["loc"]))
            if first["type"] == "extra_forbidden":
                raise _unknown(key) from None
            raise AmhateError(f"Bad setting {key}: {first['msg'].removeprefix('Value error, ')}.") from None


def _unknown(key: str) -> AmhateError:
    hint = " A variable has two underscores after its section." if key.startswith("AMHATE_") else ""
    return AmhateError(f"{key} is not a setting. config.example.toml lists them.{hint}")


def _read(path: Path) -> dict[str, object]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise AmhateError(f"{path} is over the limit of 1 MB for a settings file.")
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise AmhateError(f"Can't read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise AmhateError(f"{path} is not saved as UTF-8. Save it again with that encoding.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise AmhateError(f"{path} is not valid TOML: {error}.") from None
