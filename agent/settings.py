"""What the user sets. The command line reads this before the first screen, so it imports nothing of ours."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

CacheLifetime = Literal["off", "5m", "1h"]
Effort = Literal["default", "low", "medium", "high", "max"]


@dataclass(frozen=True, slots=True)
class Choices:
    """What the user can change mid-conversation, and gets back on resuming it. It is an entry of the log."""

    model: str
    policy: str = "evidence"
    budget: int = 30_000
    keep_turns: int = 1
    trim_steps: bool = False
    effort: Effort = "default"


@dataclass(frozen=True, slots=True)
class Access:
    """What a conversation may reach, and gets back on resuming. It is an entry of the log."""

    folders: tuple[str, ...] = ()
    sql: str = ""
    search: str = ""  # empty: as the settings say
    fetch: str = ""
    has_library: bool = False
    collection: str = ""  # of the library, if not all of it

    def stripped(self) -> "Access":
        """For a log from elsewhere, which may keep its limits but gain nothing."""
        search = self.search if self.search in ("", "off") else "auto"
        return Access(search=search, fetch=self.fetch if self.fetch in ("", "off") else "given")


@dataclass(frozen=True, slots=True)
class Settings:
    """What stays the same for one run of the program."""

    summary_model: str | None = None
    base_url: str | None = None
    base_url_model: str | None = None  # the model that `base_url` was given with
    context_window: int | None = None
    ceiling: int | None = None
    cache: CacheLifetime = "5m"
    max_steps: int = 12
    max_cost: float | None = None
    max_retry_wait: float = 3_600  # seconds; a server that asks for more is given up on
    stall_timeout: float | None = None  # seconds of silence from a model; None suits it to the server
    images: Literal["auto", "on", "off"] = "auto"
    verify: bool | None = None  # None: where it costs little
    worker_model: str | None = None
    token_cap: int = 500_000  # of a research run whose price is unknown
    match: Literal["meaning", "words"] = "meaning"
    search: str = "auto"
    fetch: Literal["given", "any", "off"] = "given"
    searxng_url: str | None = None
    allow_host: tuple[str, ...] = ()
    sql: Path | None = None
    docs: Path | None = None
    library: bool = True
    collection: str = ""
    mcp: tuple[Path, ...] = ()
    mcp_tables: Mapping[str, Any] = field(default_factory=dict)  # `[mcp.NAME]` in config.toml, unchecked
    allow_tool: tuple[str, ...] = ()
    instructions: str = ""
