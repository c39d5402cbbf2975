"""A tool as its server lists it."""

from dataclasses import dataclass

from agent.history.messages import ToolSchema


@dataclass(frozen=True, slots=True)
class Listed:
    schema: ToolSchema  # under the name that the model calls it by
    own_name: str
    is_read_only: bool  # by its own account
