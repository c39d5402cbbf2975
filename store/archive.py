"""The JSON export: a whole log, which reads back without loss."""

import base64
import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, is_dataclass

from msgspec import ValidationError

from agent.errors import SatchelError
from agent.history.entries import Entry
from agent.history.log import Log
from agent.history.runs import Delegation
from agent.history.sources import content_hash
from agent.importing.node import Node
from agent.settings import Access
from store.blobs import blobs_in
from store.codec import VERSION, encode
from store.consistency import ConsistentLog
from store.upgrade import read_entry

FORMAT = "satchel"
_WORKER_NAME = re.compile(r"w\d{1,6}", re.ASCII)
# JSON allows these unescaped, but a terminal would act on them.
_CONTROLS = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# Beyond any count or cost. As a time it is the year 3000, which every platform can still show.
_LARGEST = 32_503_680_000


def dump(
    entries: Sequence[Entry],
    title: str,
    created: float,
    workers: Mapping[str, Log] | None = None,
    blobs: Mapping[str, bytes] | None = None,
) -> str:
    """One entry a line, so that two exports can be compared."""
    head = {"format": FORMAT, "version": VERSION, "title": title, "created": created}
    text = f'{json.dumps(head, ensure_ascii=False)[:-1]}, "entries": {_listed(entries)}'
    if own := [
        f"{json.dumps(name)}: {_listed(log.entries)}" for name, log in (workers or {}).items() if log.turns
    ]:
        text += f', "workers": {{{", ".join(own)}}}'
    if blobs:
        lines = ",\n".join(f'"{name}": "{base64.b64encode(data).decode()}"' for name, data in blobs.items())
        text += f', "blobs": {{\n{lines}\n}}'
    return _CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", f"{text}}}\n")


def _listed(entries: Sequence[Entry]) -> str:
    lines = ",\n".join(f'{{"kind":"{kind}","data":{data}}}' for kind, data in map(encode, entries))
    return f"[\n{lines}\n]"


def load(root: Node) -> tuple[str, float, list[Entry]]:
    """The title, the time of creation and the entries."""
    version, created = _version(root), root["created"].value
    if not isinstance(created, int | float) or not 0 <= created <= _LARGEST:
        raise root["created"].fault("should be a time in seconds since 1970")
    return root["title"].text(), created, _entries(root["entries"], version, root["blobs"])


def load_workers(root: Node) -> dict[str, list[Entry]]:
    """The entries of each research worker, by its name."""
    workers = root["workers"]
    for name in (names := list(workers.fields()) if workers else []):
        if not _WORKER_NAME.fullmatch(name):
            raise workers.fault(f"has {name[:40]!r}, which is not a worker's name such as w1")
    return {name: _entries(workers[name], _version(root), root["blobs"]) for name in names}


def _version(root: Node) -> int:
    version = root["version"].value
    if isinstance(version, int) and version > VERSION:
        raise SatchelError(
            f"A newer Satchel wrote this export, in format {version}; this one reads format {VERSION}.",
            "Upgrade Satchel to import it.",
        )
    if not isinstance(version, int) or version < 1:
        raise root["version"].fault(f"should be from 1 to {VERSION}")
    return version


def _entries(nodes: Node, version: int, blobs: Node) -> list[Entry]:
    if not nodes:
        raise nodes.fault("is missing")
    log = ConsistentLog()
    for node in nodes.each():
        if problem := log.problem_with(entry := _decode(node, version, log)):
            raise node.fault(problem)
        log.append(entry.stripped() if isinstance(entry, Access) else entry)
    for blob in blobs_in(log.entries):
        blob.unstored = _bytes(blobs[blob.hash], blob.hash)
    return log.entries


def _bytes(node: Node, expected_hash: str) -> bytes:
    with suppress(ValueError):
        if content_hash(data := base64.b64decode(node.required_text())) == expected_hash:
            return data
    raise node.fault("does not hold the bytes of that hash")


def _decode(node: Node, version: int, log: Log) -> Entry:
    kind, data = node["kind"].required_text(), node["data"]
    try:
        entry = read_entry(kind, json.dumps(data.fields()), version, log)
    except ValidationError as error:
        problem, _, path = str(error).partition(" - at `$")
        raise Node(None, data.place + path.removesuffix("`")).fault(f"is not valid: {problem}") from None
    except ValueError:
        raise node["kind"].fault(f"is {kind[:80]!r}, which is not a kind of entry") from None
    _check_figures(entry, data.place)
    return entry


def _check_figures(record: object, place: str) -> None:
    """Counts, costs and times are summed and drawn, so none may be negative or absurd."""
    if isinstance(record, Delegation):
        for at, task in enumerate(record.tasks):
            _check_figures(task, f"{place}.tasks[{at}]")
    if isinstance(record, int | float) and not 0 <= record <= _LARGEST:
        raise Node(record, place).fault("is out of range")
    if is_dataclass(record):
        for field in fields(record):
            _check_figures(getattr(record, field.name), f"{place}.{field.name}")
