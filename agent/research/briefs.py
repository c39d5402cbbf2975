"""What a run's lead and its workers are told."""

from collections.abc import Sequence

from agent.claims.marking import Marked
from agent.history.messages import ToolSchema
from agent.history.runs import DELEGATE
from agent.text.tokens import clip

MOST_ROUNDS = 2
_LONGEST_QUESTION = 2_000  # tokens of it that a worker gets

DELEGATE_SCHEMA = ToolSchema(
    DELEGATE,
    "Give a task to a worker, who searches, reads and returns cited notes. Calls made together run at once.",
    {
        "type": "object",
        "properties": {"task": {"type": "string", "description": "What to find out, and where to look"}},
        "required": ["task"],
    },
)
LEAD = """\
You lead a research run, so workers do that searching and reading for you. First split the question into two \
to five tasks that do not overlap, and call delegate for all of them at once. A worker sees only the \
question and its task. If their notes leave a gap that matters, you may delegate one more round.
Then write the report: a # title, the answer first, the findings by theme, and what is still open. Keep each \
finding close to its source's words. Cite the sources that the notes cite, never the notes, and number them \
afresh in one list. recall reaches all that the workers read."""
WORKER = """\
You are a worker in a research run. Do your task alone: others cover the rest. Your answer is notes for a \
lead who cannot see what you read. Give each finding as one sentence, close to its source's words, with its \
figures and its citation. Then say what you looked for and did not find. Stay under 600 words."""

WRITE_REPORT = (
    "Write the report now, from the notes that you have: you can call no more tools. Say what is still open."
)
WRITE_NOTES = (
    "Write your notes now, from what you have read: you can call no more tools. Say what is still open."
)
MAKE_ROOM = (
    "The results above will be taken out after your next reply. If you need to read more, first write down "
    "their findings with citations, and make your next calls in that same reply. If not, write your notes."
)
YOUR_TASK = "\n\nYour task: "
OBJECTION = "These sentences conflict with the sources that they cite:"
_MOST_OBJECTIONS = 20


def assignment(question: str, task: str) -> str:
    return f"The run's question: {clip(question, _LONGEST_QUESTION)}{YOUR_TASK}{task}"


def objection(claims: Sequence[Marked]) -> str:
    return (
        f"{OBJECTION}\n{listed(claims[:_MOST_OBJECTIONS])}\n"
        "Correct each from its source, cite the source that does say it, or leave it out. "
        "Then give your whole text again, with no remark on this check."
    )


def listed(claims: Sequence[Marked]) -> str:
    return "\n".join(f"- {clip(each.claim.text, 60)} ({clip(each.reason, 60)})" for each in claims)
