"""`satchel library check`."""

from collections import Counter
from dataclasses import asdict

from agent.errors import SatchelError
from agent.history.messages import Json
from agent.progress import Progress
from agent.sources.cautions import notices
from store.documents.checking import Checked, Status, check_documents
from tui.cli.library_commands import opened
from tui.figures import counted, joined
from tui.launch import Launch
from tui.output import ProgressLine, out, out_json, tell
from tui.safe_text import one_line

_COUNTS: dict[Status, str] = {
    "checked": "checked",
    "no_identifier": "with no DOI or other identifier",
    "not_listed": "in no catalogue",
    "unregistered_doi": "whose DOI does not exist",
    "another_title": "with another work's DOI",
    "failed": "not checked",
}


async def check(launch: Launch, as_json: bool) -> None:
    async with opened(launch, is_whole=False) as (workspace, corpus, _):
        show = ProgressLine()
        found = await check_documents(
            workspace.library,
            corpus,
            workspace.catalogues,
            lambda done, due: show(Progress("Checking", done, due)),
        )
    if as_json:
        out_json(list(map(_json, found)))
    else:
        counts = Counter(each.status for each in found)
        retracted = sum(map(_is_retracted, found))
        tally = ", ".join(
            f"{counts[status]:,} {words}" for status, words in _COUNTS.items() if counts[status]
        )
        lines = (_line(each) for each in sorted(found, key=lambda each: not _is_retracted(each)))
        summary = f"{counted(len(found), 'document')}: {tally}. Known to be retracted: {retracted:,}."
        out("\n".join([*filter(None, lines), summary]) if found else "The library is empty.")
    if partly := [each for each in found if each.status == "checked" and each.detail]:
        cause = one_line(partly[0].detail, 300)
        tell(f"Warning: a notice may have been missed for {len(partly):,} of them. {cause}")
    if failed := [each for each in found if each.status == "failed"]:
        cause = f"{counted(len(failed), 'document')} could not be checked. {failed[0].detail}"
        raise SatchelError(cause, "Run this again; `satchel doctor --live` tries each catalogue.")


def _is_retracted(checked: Checked) -> bool:
    return any(update.kind == "retraction" for update in checked.source.record.updates)


def _line(checked: Checked) -> str:
    """Empty if nothing is wrong with it."""
    source, doi = checked.source, checked.source.record.doi
    faults: dict[Status, str] = {
        "unregistered_doi": f"No such DOI is registered: {doi}",
        "another_title": f"{doi or 'Its identifier'} belongs to “{checked.detail}”",
    }
    fault = joined([notices(source.record), faults.get(checked.status, "")])
    title = "" if source.url.endswith(source.title) else source.title
    return fault and one_line(joined([source.url, title, fault]), 600)


def _json(checked: Checked) -> Json:
    source = checked.source
    return {
        "name": source.url,
        "title": source.title,
        "doi": source.record.doi or None,
        "status": checked.status,
        "detail": checked.detail or None,
        "retracted": _is_retracted(checked),
        "notices": [asdict(update) for update in source.record.updates],
    }
