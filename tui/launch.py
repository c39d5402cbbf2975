"""What the flags, the environment and `config.toml` add up to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agent.settings import Choices, Settings


@dataclass(frozen=True, slots=True)
class Launch:
    settings: Settings = field(default_factory=Settings)
    choices: Choices = field(default_factory=lambda: Choices(""))  # for a new conversation
    # The choices that a flag or a variable made. Unlike the config's, they beat a resumed conversation's.
    insisted: Mapping[str, Any] = field(default_factory=dict)
    resume: str | None = None  # an id; empty for the latest conversation
    theme: str | None = None
    keys: Mapping[str, str] = field(default_factory=dict)
    attach: tuple[Path, ...] = ()  # to the first question
    given: frozenset[str] = frozenset()  # the names of all settings that a flag or a variable made
