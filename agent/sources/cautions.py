"""What a reader must be told before relying on a work. The model, the screen and exports share it."""

from agent.history.records import Record, Update, UpdateKind

UPDATE_LABELS: dict[UpdateKind, str] = {
    "retraction": "RETRACTED",
    "concern": "EXPRESSION OF CONCERN",
    "correction": "Corrected",
}


def gravest(record: Record) -> str:
    """Such as "RETRACTED". Empty if no notice is known."""
    kinds = {update.kind for update in record.updates}
    return next((label for kind, label in UPDATE_LABELS.items() if kind in kinds), "")


def notice(update: Update) -> str:
    details = ", ".join(filter(None, (update.date, update.doi and f"notice doi:{update.doi}")))
    return UPDATE_LABELS[update.kind] + (f" ({details})" if details else "")


def notices(record: Record) -> str:
    return "; ".join(map(notice, record.updates))
