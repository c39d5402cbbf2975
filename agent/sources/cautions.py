"""What a reader must be told before relying on a work. The model, the screen and exports share it."""

from agent.history.records import Record, Update, UpdateKind
from agent.history.sources import Source, Version

UPDATE_LABELS: dict[UpdateKind, str] = {
    "retraction": "RETRACTED",
    "concern": "EXPRESSION OF CONCERN",
    "correction": "Corrected",
}
PARTS: dict[Version, str] = {
    "abstract": "Abstract only",
    "preprint": "Read as a preprint",
    "accepted": "Read as the accepted manuscript",
}


def gravest(record: Record) -> str:
    """Such as "RETRACTED". Empty if no notice is known."""
    kinds = {update.kind for update in record.updates}
    return next((label for kind, label in UPDATE_LABELS.items() if kind in kinds), "")


def flags(source: Source) -> str:
    """In the fewest words, to go before its title. Such as "[RETRACTED; Abstract only] "."""
    part = PARTS["abstract"] if source.version == "abstract" else ""
    said = "; ".join(filter(None, (gravest(source.record), part)))
    return said and f"[{said}] "


def notice(update: Update) -> str:
    details = ", ".join(filter(None, (update.date, update.doi and f"notice doi:{update.doi}")))
    return UPDATE_LABELS[update.kind] + (f" ({details})" if details else "")


def notices(record: Record) -> str:
    return "; ".join(map(notice, record.updates))
