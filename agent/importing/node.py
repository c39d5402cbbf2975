"""Walks JSON from outside, so that whatever is wrong with it is reported with its place."""

import json
from dataclasses import dataclass
from typing import TypeVar

from agent.errors import SatchelError
from agent.history.messages import Json

_T = TypeVar("_T")
_TYPE_NAMES = {
    type(None): "missing",
    bool: "true or false",
    int: "a number",
    float: "a number",
    str: "text",
    list: "a list",
    dict: "an object",
}


@dataclass(frozen=True, slots=True)
class Node:
    """A value, and the path to it. An absent value and a null are alike."""

    value: object
    place: str = ""

    def __getitem__(self, key: str) -> "Node":
        return Node(self.fields().get(key), f"{self.place}.{key}" if self.place else key)

    def __bool__(self) -> bool:
        return self.value is not None

    def fields(self) -> Json:
        return self._as(dict) if self else {}

    def each(self) -> list["Node"]:
        values = self._as(list) if self else []
        return [Node(value, f"{self.place}[{index}]") for index, value in enumerate(values)]

    def text(self) -> str:
        return self._as(str) if self else ""

    def required_text(self) -> str:
        return self._as(str)

    def json_text(self) -> str:
        """Text as it is, and anything else written as JSON."""
        return self.value if isinstance(self.value, str) else json.dumps(self.value, ensure_ascii=False)

    def fault(self, problem: str) -> SatchelError:
        return SatchelError(f"{self.place or 'The JSON'} {problem}.", "Correct it and try again.")

    def _as(self, kind: type[_T]) -> _T:
        if not isinstance(self.value, kind):
            raise self.fault(f"should be {_TYPE_NAMES[kind]}, but is {_TYPE_NAMES[type(self.value)]}")
        return self.value
