"""The server's settings, read from `LEDGER_*` environment variables."""

from pathlib import Path

from cryptography.x509 import Certificate, load_pem_x509_certificates
from platformdirs import user_data_path
from pydantic import Field, HttpUrl, SecretStr, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

MIN_KEY_LENGTH = 32

_ROOTS_WANTED = "set it to a PEM file that holds the timestamp authority's root certificate"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="LEDGER_", env_ignore_empty=True, hide_input_in_errors=True
    )

    data_dir: Path = Field(default_factory=lambda: user_data_path("forecast-ledger", False))
    database_url: SecretStr | None = None
    admin_key: SecretStr | None = None
    signing_key_file: Path | None = None
    cache_mib: int = Field(768, ge=1)
    timestamp_url: SecretStr | None = None
    timestamp_roots: Path | None = Field(None, validate_default=True)
    timestamp_interval: float = Field(300, ge=1, le=86_400)
    timestamp_spacing: float = Field(1, ge=0.1, le=3600)
    timestamp_timeout: float = Field(10, gt=0, le=300)

    def authority_roots(self) -> list[Certificate]:
        return _read_roots(self.timestamp_roots) if self.timestamp_roots else []

    @field_validator("timestamp_url")
    @classmethod
    def _is_http(cls, url: SecretStr | None) -> SecretStr | None:
        try:
            return url and SecretStr(str(HttpUrl(url.get_secret_value())))
        except ValueError:
            raise ValueError("set it to the authority's http:// or https:// address") from None

    @field_validator("timestamp_roots")
    @classmethod
    def _vouches_for_authority(cls, path: Path | None, info: ValidationInfo) -> Path | None:
        if path:
            _read_roots(path)
        elif info.data.get("timestamp_url"):
            raise ValueError(_ROOTS_WANTED)
        return path

    @field_validator("database_url")
    @classmethod
    def _is_postgresql(cls, url: SecretStr | None) -> SecretStr | None:
        if url is not None:
            # The driver is slow to import, and the embedded database does not need it.
            from forecast_ledger.store.db.postgres_sessions import connection_parameters

            try:
                connection_parameters(url.get_secret_value())
            except ValueError:
                raise ValueError(
                    "set it to postgresql://user:password@host/database, with any of %/@ in the "
                    "password percent-encoded, or unset it to use the embedded database"
                ) from None
        return url

    @field_validator("admin_key")
    @classmethod
    def _is_usable(cls, key: SecretStr | None) -> SecretStr | None:
        if key is not None and not is_usable_key(key.get_secret_value()):
            raise ValueError(f"set it to {MIN_KEY_LENGTH} or more ASCII characters, with no spaces")
        return key


def is_usable_key(secret: str) -> bool:
    return len(secret) >= MIN_KEY_LENGTH and all("!" <= character <= "~" for character in secret)


def _read_roots(path: Path) -> list[Certificate]:
    try:
        return load_pem_x509_certificates(path.read_bytes())
    except (OSError, ValueError):
        raise ValueError(f"cannot read a certificate from {path}; {_ROOTS_WANTED}") from None
