"""One line of `satchel doctor`'s report."""

import textwrap
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal, Self

from agent.errors import SatchelError
from tui.cli.redaction import redacted

Check = Callable[[], Awaitable[str]]  # says what it found, or raises
_MARKS = {"ok": "✓", "warning": "!", "problem": "✗"}
_INDENT = 11


class Caution(SatchelError):
    """Satchel works, but not as well as it could."""


@dataclass(frozen=True, slots=True)
class Finding:
    topic: str
    status: Literal["ok", "warning", "problem"]
    detail: str
    remedy: str = ""

    @classmethod
    async def of(cls, topic: str, check: Check) -> Self:
        try:
            return cls(topic, "ok", redacted(await check()))
        except SatchelError as error:
            is_mild = isinstance(error, Caution)
            return cls(
                topic, "warning" if is_mild else "problem", redacted(error.cause), redacted(error.remedy)
            )

    def __str__(self) -> str:
        lines = textwrap.indent(f"{self.detail}\n{self.remedy}", " " * _INDENT).strip()
        return f"{_MARKS[self.status]} {self.topic}".ljust(_INDENT) + lines
