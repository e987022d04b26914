"""Settings, all from the environment. Each is listed in docs/operating.md."""

from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path

from environs import Env

MOST_WORKERS = 256


class SetupError(Exception):
    """The service cannot start as it is set up. The message says what to do."""


@dataclass(frozen=True)
class Settings:
    data_dir: Path
    database_url: str | None = field(default=None, repr=False)
    admin_key: str | None = field(default=None, repr=False)
    signing_key: str | None = field(default=None, repr=False)
    webhook_allow: tuple[IPv4Network | IPv6Network, ...] = ()
    log_level: str = "info"

    @classmethod
    def from_environment(cls) -> "Settings":
        env = Env()
        data_home = Path(env.str("XDG_DATA_HOME", "") or "~/.local/share")
        data_dir = Path(env.str("DECIBAN_DATA_DIR", "") or data_home / "deciban")
        log_level = env.str("DECIBAN_LOG_LEVEL", "").lower() or "info"
        if log_level not in ("debug", "info", "warning", "error"):
            raise SetupError("Set DECIBAN_LOG_LEVEL to debug, info, warning or error.")
        networks = env.str("DECIBAN_WEBHOOK_ALLOW", "").replace(",", " ").split()
        try:
            allow = tuple(map(ip_network, networks))
        except ValueError as error:
            raise SetupError(
                f"Set DECIBAN_WEBHOOK_ALLOW to CIDRs with commas between them: {error}"
            ) from None
        return cls(
            data_dir=data_dir.expanduser().absolute(),
            database_url=env.str("DECIBAN_DATABASE_URL", "").strip() or None,
            admin_key=env.str("DECIBAN_ADMIN_KEY", "").strip() or None,
            signing_key=env.str("DECIBAN_SIGNING_KEY", "").strip() or None,
            webhook_allow=allow,
            log_level=log_level,
        )
