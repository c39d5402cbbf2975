"""What the lead gets from a worker: its answer, what checking it found, and where its sources are."""

from agent.claims.marking import marked_in, tally
from agent.history.log import Log
from agent.history.runs import Task
from agent.history.turns import Turn
from agent.research.briefs import listed
from agent.research.status import failure, is_written, worker_status
from agent.text.tokens import clip

_MOST_LISTED = 12
_ORIGINS = {"edited": "The user changed this task to", "added": "The user added a task"}


def shortfall(task: Task, log: Log | None, error: str = "") -> str:
    """Why the task was not finished; nothing if it was."""
    if not task.share:
        return "the cap did not pay for it"
    match worker_status(log):
        case "done":
            return ""
        case "cut short":
            return "its worker had to write its notes early"
        case _ if error := (failure(log) if log else "") or error:
            return f"its worker failed: {clip(error, 60).rstrip('.')}"
        case "waiting":
            return "it was never started"
    return "its worker was stopped"


def notes(task: Task, log: Log | None, unfinished: str) -> str:
    parts = [f"{_ORIGINS[task.origin]}: {task.text}"] if task.origin in _ORIGINS else []
    if unfinished:
        parts.append(f"This task is not finished: {unfinished}. Say in the report what that leaves open.")
    if log and log.turns:
        turn = log.turns[-1]
        if turn.steps and not turn.steps[-1].reply.message.calls and turn.answer:
            parts += [f"Notes of worker {task.worker}:", turn.answer, _checked(turn)]
        parts.append(_read(task.worker, turn))
    return "\n\n".join(filter(None, parts))


def _checked(turn: Turn) -> str:
    if not (claims := marked_in(turn)):
        return "Check: these notes cite nothing, so nothing in them was confirmed."
    counts = f"Check of the cited sentences: {', '.join(tally(claims).values())}."
    if not (wrong := [each for each in claims if each.mark == "wrong"]):
        return counts
    return f"{counts} Correct these with recall, or leave them out:\n{listed(wrong[:_MOST_LISTED])}"


def _read(worker: str, turn: Turn) -> str:
    """The first result to hold each source; those that the notes cite come first."""
    cited = {each for reference in (turn.end.references if turn.end else ()) for each in reference.result_ids}
    read: dict[str, str] = {}
    for result in sorted((each.result for each in turn.outcomes), key=lambda result: result.id not in cited):
        for source in result.sources[:1]:
            if source.read:
                read.setdefault(source.url, result.id)
    lines = [f"{worker}.{result_id} {url[:200]}" for url, result_id in read.items()][:_MOST_LISTED]
    return "\n".join(["It read, with the ids for recall:", *lines]) if lines else ""


def as_report(log: Log) -> str:
    """The cited findings of the latest run's workers, with their sources numbered in one list."""
    numbers: dict[str, int] = {}  # by address
    sections = []
    for task in log.turns[-1].tasks:
        worker = log.workers.get(task.worker)
        if not (worker and worker.turns and is_written(turn := worker.turns[-1]) and (end := turn.end)):
            continue
        findings = []
        for claim in end.claims:
            addresses = filter(None, (end.references[at].address for at in claim.references))
            marks = "".join(f"[{numbers.setdefault(each, len(numbers) + 1)}]" for each in addresses)
            findings.append(f"- {claim.text.removesuffix('.')} {marks}.")
        sections += [f"## {' '.join(task.text.split())}", "\n".join(findings) or turn.answer]
    sources = "\n".join(f"[{number}] {address}" for address, number in numbers.items())
    opening = "# The workers' notes\n\nThe lead wrote no report, so these are the findings as they came."
    return "\n\n".join([opening, *sections, sources]).strip() if sections else ""
