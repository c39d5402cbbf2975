"""Reads a conversation from a file: another agent's log, or Satchel's own export."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from agent.errors import SatchelError
from agent.history.entries import Entry, Question
from agent.importing.node import Node
from agent.importing.other_apps import WHAT_IS_READ, refuse_other_apps
from agent.importing.transcript import NO_QUESTION, entries_from
from store import archive
from store.journal import as_title

MAX_MEGABYTES = 200
MAX_NESTING = 100
_LINES_TRIED = 100


@dataclass(frozen=True, slots=True)
class Imported:
    title: str
    entries: list[Entry]
    created: float | None
    sealed: bool  # True for an export, whose entries are complete; a foreign log's turns are still open
    workers: dict[str, list[Entry]] = field(default_factory=dict)  # of its research runs, by name


def read_conversation(path: Path) -> Imported:
    """Blocks, and counts tokens: keep it off the UI loop."""
    document = read_json(path)
    root = Node(document if isinstance(document, dict) else None)
    with _naming(path):
        if root["format"].value == archive.FORMAT:
            title, created, entries = archive.load(root)
            return Imported(
                as_title(title), entries, created, sealed=True, workers=archive.load_workers(root)
            )
        entries = entries_from(document)
    return Imported(_title(root["title"].value, entries), entries, None, sealed=False)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except SatchelError as error:
        raise SatchelError(f"{path.name}: {error.cause}", error.remedy) from None


def _title(given: object, entries: list[Entry]) -> str:
    questions = (entry.text for entry in entries if isinstance(entry, Question))
    asked = next((text for text in questions if text != NO_QUESTION), NO_QUESTION)
    return as_title(given if isinstance(given, str) and given.strip() else asked)


def read_json(path: Path) -> object:
    too_deep = SatchelError(
        f"{path.name} is nested more than {MAX_NESTING} levels deep.", "Check that it is the right file."
    )
    try:
        document = json.loads(_read_bytes(path))
    except RecursionError:
        raise too_deep from None
    except json.JSONDecodeError as error:
        with _naming(path):
            refuse_other_apps(_lines(error.doc))
        raise _not_json(path, error) from None
    except UnicodeDecodeError as error:
        raise SatchelError(
            f"{path.name} is not UTF-8 or UTF-16 text (byte {error.start:,}).", "Save it as UTF-8 JSON."
        ) from None
    except ValueError:
        raise SatchelError(
            f"{path.name} holds a number of thousands of digits.", "Put it in quotes."
        ) from None
    if _nesting(document) > MAX_NESTING:
        raise too_deep
    with _naming(path):
        refuse_other_apps([document])
    return document


def _lines(text: str) -> Iterator[object]:
    """The first values of a file in JSON Lines."""
    for line in text.split("\n", _LINES_TRIED)[:_LINES_TRIED]:
        with suppress(ValueError, RecursionError):
            yield json.loads(line)


def _read_bytes(path: Path) -> bytes:
    limit = MAX_MEGABYTES * 1_000_000
    try:
        size = path.stat().st_size
        if path.is_file() and size > limit and _is_export(path):
            limit = size  # whatever Satchel wrote, with its PDFs and images, must come back
        if size <= limit:
            with path.open("rb") as file:
                data = file.read(limit + 1)  # a pipe has no size to check beforehand
            if data.startswith(b"PK\x03\x04"):
                raise SatchelError(
                    f"{path.name} is a zip archive, such as ChatGPT and Claude.ai export.", WHAT_IS_READ
                )
            if len(data) <= limit:
                return data
    except OSError as error:
        raise SatchelError(f"Cannot read {path}: {error.strerror}.", "Check the path.") from None
    raise SatchelError(
        f"{path.name} is larger than {MAX_MEGABYTES} MB.", "Split it into shorter conversations."
    )


def _is_export(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(40).startswith(f'{{"format": "{archive.FORMAT}"'.encode())


def _not_json(path: Path, error: json.JSONDecodeError) -> SatchelError:
    if not error.doc.strip():
        return SatchelError(f"{path.name} is empty.", "Check that it is the right file.")
    if error.msg == "Extra data" and error.lineno > 1 and error.doc[error.pos] in "{[":
        return SatchelError(
            f"{path.name} looks like JSON Lines: a second value starts on line {error.lineno}.",
            "Save one conversation or request a file. If each line is a message, `jq -s .` joins them.",
        )
    return SatchelError(
        f"{path.name} is not valid JSON at line {error.lineno}, column {error.colno}: "
        f"{error.msg.removesuffix(' at').removesuffix(' starting')}.",
        "Correct it and try again.",
    )


def _nesting(document: object) -> int:
    depth, level = 0, [document]
    while containers := [each for each in level if isinstance(each, dict | list)]:
        level = [item for each in containers for item in (each.values() if isinstance(each, dict) else each)]
        depth += 1
    return depth
