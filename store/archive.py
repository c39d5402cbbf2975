"""The JSON export: a whole log, which reads back without loss."""

import json
import re
from collections.abc import Iterable
from dataclasses import fields, is_dataclass

from agent.errors import SatchelError
from agent.history.entries import Entry
from agent.importing.node import Node
from store.codec import decode, encode
from store.consistency import ConsistentLog

FORMAT = "satchel"
_VERSION = 1
# JSON allows these unescaped, but a terminal would act on them.
_CONTROLS = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# Beyond any count or cost. As a time it is the year 3000, which every platform can still show.
_LARGEST = 32_503_680_000


def dump(entries: Iterable[Entry], title: str, created: float) -> str:
    """One entry a line, so that two exports can be compared."""
    head = json.dumps(
        {"format": FORMAT, "version": _VERSION, "title": title, "created": created}, ensure_ascii=False
    )
    lines = ",\n".join(f'{{"kind":"{kind}","data":{data}}}' for kind, data in map(encode, entries))
    text = f'{head[:-1]}, "entries": [\n{lines}\n]}}\n'
    return _CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def load(root: Node) -> tuple[str, float, list[Entry]]:
    """The title, the time of creation and the entries."""
    version, created = root["version"].value, root["created"].value
    if isinstance(version, int) and version > _VERSION:
        raise SatchelError(
            f"A newer Satchel wrote this export, in format {version}; this one reads format {_VERSION}.",
            "Upgrade Satchel to import it.",
        )
    if version != _VERSION:
        raise root["version"].fault(f"should be {_VERSION}")
    if not isinstance(created, int | float) or not 0 <= created <= _LARGEST:
        raise root["created"].fault("should be a time in seconds since 1970")
    if not root["entries"]:
        raise root["entries"].fault("is missing")
    log = ConsistentLog()
    for node in root["entries"].each():
        if problem := log.problem_with(entry := _decode(node)):
            raise node.fault(problem)
        log.append(entry)
    return root["title"].text(), created, log.entries


def _decode(node: Node) -> Entry:
    from pydantic import ValidationError

    kind, data = node["kind"].required_text(), node["data"]
    try:
        entry = decode(kind, json.dumps(data.fields()))
    except ValidationError as error:
        first = error.errors()[0]
        path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in first["loc"])
        raise Node(None, data.place + path).fault(f"is not valid: {first['msg']}") from None
    except ValueError:
        raise node["kind"].fault(f"is {kind[:80]!r}, which is not a kind of entry") from None
    _check_figures(entry, data.place)
    return entry


def _check_figures(record: object, place: str) -> None:
    """Counts, costs and times are summed and drawn, so none may be negative or absurd."""
    if isinstance(record, int | float) and not 0 <= record <= _LARGEST:
        raise Node(record, place).fault("is out of range")
    if is_dataclass(record):
        for field in fields(record):
            _check_figures(getattr(record, field.name), f"{place}.{field.name}")
