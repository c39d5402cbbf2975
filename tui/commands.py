"""Every action, once. The keys, slash commands, palette, help screen and manual are all made from this."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from agent.policies import POLICIES


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    meaning: str
    argument: str = ""
    key: str = ""
    label: str = ""  # in the footer

    @property
    def usage(self) -> str:
        return f"/{self.name} {self.argument}".strip()

    @property
    def id(self) -> str:
        """What `[keys]` in config.toml calls it."""
        return self.name.replace(" ", "-")


# A further policy is reached with Ctrl+T, or with a key from the config file.
_POLICY_KEYS = dict(zip(POLICIES, ("f2", "f3", "f4", "f5", "f6"), strict=False))
COMMANDS = (
    Command("help", "Keys and commands", key="f1", label="Help"),
    Command("policy", "Switch to a policy, or to the next one", "[NAME]", "ctrl+t", "Policy"),
    *(
        Command(f"policy {name}", policy.description.removesuffix("."), key=_POLICY_KEYS.get(name, ""))
        for name, policy in POLICIES.items()
    ),
    Command("budget", "Set how much history window, summary and evidence keep", "[TOKENS]"),
    Command("keep-turns", "Set how many earlier turns stub sends whole", "[N]"),
    Command("trim-steps", "Stub the results that the model has read within a turn, or stop"),
    Command("pin", "Always send a result or a turn whole, or unpin it", "[r3|TURN]"),
    Command("drop", "Never send a result or a turn, or bring it back", "[r3|TURN]"),
    Command("summary", "Read, audit or edit the stored summary", key="ctrl+o", label="Summary"),
    Command("fold", "Fold the earlier turns into the summary now", "[FOCUS]"),
    Command("request", "Inspect the next request, or a past one", "[TURN.STEP]", "ctrl+r", "Request"),
    Command("compare", "Replay this conversation under every policy", key="ctrl+g", label="Compare"),
    Command("open", "Read a result whole, or see the image that was sent", "[r3]"),
    Command("sources", "List all that this conversation has read", key="f8"),
    Command("claims", "Show each cited sentence beside its passage", "[TURN]"),
    Command("verify", "Have the summary model judge an answer's claims, priced first", "[TURN]", "ctrl+s"),
    Command("mend", "Send the last answer's wrong claims back to the model", key="ctrl+f"),
    Command("research", "Start a research run: workers read, and a lead writes a report", "QUESTION"),
    Command("table", "Make a table with a row for each paper, or open the last one", "[COLUMN; COLUMN]"),
    Command("worker", "Watch a run's worker, or the next one", "[w2|lead]", "f7"),
    Command("write-up", "Have a research run write its report now"),
    Command("stop", "Stop the turn, or one worker", "[w2]", "escape"),
    Command("retry", "Ask the last question again"),
    Command("edit", "Change the last question and ask it again"),
    Command("undo", "Take back a retry or an edit"),
    Command("continue", "Go on with a turn that was stopped or cut short", key="ctrl+b"),
    Command("copy", "Copy the last answer, or another turn's", "[TURN]"),
    Command("goto", "Scroll to a turn, or to the last one", "[TURN]"),
    Command("chats", "Find, open, rename or delete a conversation", key="ctrl+l", label="Chats"),
    Command("new", "Start a new conversation", key="ctrl+n", label="New"),
    Command("rename", "Rename this conversation", "[TITLE]"),
    Command("fork", "Go on from a turn, in a copy of this conversation", "[TURN]"),
    Command("export", "Save a report, its sources, a table, the log or the requests", "[FORM|FILE] [TURNS]"),
    Command("model", "Choose a model", "[MODEL]"),
    Command("effort", "Set how hard the model thinks: default, low, medium, high or max", "[LEVEL]"),
    Command("library", "Look through your library, or add to it", "[PATH]"),
    Command("keep", "Put a source, or an answer with its sources, in the library", "[r3|TURN]"),
    Command("docs", "Let the model search a folder of documents", "[DIR]"),
    Command("mcp", "Show the MCP servers, or switch one on or off", "[NAME on|off]"),
    Command("theme", "Choose a theme", "[NAME]"),
    Command("sidebar", "Show or hide the sidebar", key="f9"),
    Command("quit", "Leave Satchel", key="ctrl+q"),
)
_TYPED = re.compile(r"/([a-z-]*)(?:\s+(.*))?", re.IGNORECASE | re.DOTALL)


def parse(text: str) -> tuple[str, str] | None:
    """A command's name and argument. Text such as "/etc/hosts is what?" is a question."""
    match = _TYPED.fullmatch(text.strip())
    return (match[1].lower(), (match[2] or "").strip()) if match else None


def starting_with(text: str) -> list[Command]:
    """What a half-typed command could become."""
    typed = text.lower()
    found = [command for command in COMMANDS if f"/{command.name}".startswith(typed)] if typed else []
    return [command for command in found if " " in typed or " " not in command.name]


def key_for(name: str, rebound: Mapping[str, str]) -> str:
    """The key of a command, as it is shown: Ctrl+O."""
    command = next(each for each in COMMANDS if each.name == name)
    key = rebound.get(command.id, command.key).partition(",")[0]
    return "+".join(part.capitalize() for part in key.replace("escape", "esc").split("+"))
