"""The one kind of failure that is shown to a user."""


class SatchelError(Exception):
    """Something went wrong that the user can act on: what happened, and what to do about it."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause} {remedy}".strip())
        self.cause = cause
        self.remedy = remedy
