"""The server's settings, read from `LEDGER_*` environment variables."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict
from sqlalchemy import exc, make_url

MIN_KEY_LENGTH = 32


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="LEDGER_", env_ignore_empty=True, hide_input_in_errors=True
    )

    data_dir: Path = Field(default_factory=lambda: user_data_path("forecast-ledger", False))
    database_url: SecretStr | None = None
    admin_key: SecretStr | None = None
    signing_key_file: Path | None = None
    cache_mib: int = Field(768, ge=1)

    @field_validator("database_url")
    @classmethod
    def _is_postgresql(cls, url: SecretStr | None) -> SecretStr | None:
        try:
            if url is None or make_url(url.get_secret_value()).drivername.startswith("postgres"):
                return url
        except (exc.ArgumentError, ValueError):
            pass
        raise ValueError(
            "set it to postgresql://user:password@host/database, or unset it to use the "
            "embedded database"
        )

    @field_validator("admin_key")
    @classmethod
    def _is_usable(cls, key: SecretStr | None) -> SecretStr | None:
        if key is not None and not is_usable_key(key.get_secret_value()):
            raise ValueError(f"set it to {MIN_KEY_LENGTH} or more ASCII characters, with no spaces")
        return key


def is_usable_key(secret: str) -> bool:
    return len(secret) >= MIN_KEY_LENGTH and all("!" <= character <= "~" for character in secret)
