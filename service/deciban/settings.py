"""Settings, all from the environment. Each is listed in docs/operating.md."""

import os
from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path

MOST_WORKERS = 256
SIGNING_KEY_FILE = "signing.key"


class SetupError(Exception):
    """The service cannot start as it is set up. The message says what to do."""


def read_key_file(path: Path) -> str:
    """A key or a checkpoint. The refusal quotes none of it, since it may be secret."""
    try:
        return path.read_text("utf-8-sig").strip()
    except OSError as error:
        raise SetupError(f"{path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        raise SetupError(
            f"{path} is not UTF-8 text ({error.reason}). If a Windows program saved it as utf-16 "
            "or cp1252, save it again as UTF-8."
        ) from None


@dataclass(frozen=True)
class Settings:
    data_dir: Path
    database_url: str | None = field(default=None, repr=False)
    admin_key: str | None = field(default=None, repr=False)
    signing_key: str | None = field(default=None, repr=False)
    webhook_allow: tuple[IPv4Network | IPv6Network, ...] = ()
    log_level: str = "info"
    require_approval: bool = False

    def signing_secret(self) -> str | None:
        path = self.data_dir / SIGNING_KEY_FILE
        return self.signing_key or (read_key_file(path) if path.exists() else None)

    @classmethod
    def from_environment(cls) -> "Settings":
        data_home = Path(os.getenv("XDG_DATA_HOME", "") or "~/.local/share")
        data_dir = Path(os.getenv("DECIBAN_DATA_DIR", "") or data_home / "deciban")
        log_level = os.getenv("DECIBAN_LOG_LEVEL", "").lower() or "info"
        if log_level not in ("debug", "info", "warning", "error"):
            raise SetupError("Set DECIBAN_LOG_LEVEL to debug, info, warning or error.")
        approval = os.getenv("DECIBAN_REQUIRE_APPROVAL", "").strip().lower() or "false"
        if approval not in ("true", "false"):
            raise SetupError("Set DECIBAN_REQUIRE_APPROVAL to true or false.")
        networks = os.getenv("DECIBAN_WEBHOOK_ALLOW", "").replace(",", " ").split()
        try:
            allow = tuple(map(ip_network, networks))
        except ValueError as error:
            raise SetupError(
                f"Set DECIBAN_WEBHOOK_ALLOW to CIDRs with commas between them: {error}"
            ) from None
        return cls(
            data_dir=data_dir.expanduser().absolute(),
            database_url=os.getenv("DECIBAN_DATABASE_URL", "").strip() or None,
            admin_key=os.getenv("DECIBAN_ADMIN_KEY", "").strip() or None,
            signing_key=os.getenv("DECIBAN_SIGNING_KEY", "").strip() or None,
            webhook_allow=allow,
            log_level=log_level,
            require_approval=approval == "true",
        )
