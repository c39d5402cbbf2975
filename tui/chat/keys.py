"""The user's own key bindings, from `[keys]` in config.toml."""

from collections.abc import Mapping

from textual.binding import Binding
from textual.keys import Keys

from tui.chat.screen import Chat
from tui.transcript.view import Transcript

_NAMED = {key.value for key in Keys}


def rebindable() -> dict[str, Binding]:
    bindings = Binding.make_bindings([*Chat.BINDINGS, *Transcript.BINDINGS])
    return {binding.id: binding for binding in reversed(list(bindings)) if binding.id}


def checked_keys(wanted: Mapping[str, str], complaints: list[str]) -> dict[str, str]:
    """The bindings that can be made. For each other, a complaint is added."""
    known, keys = rebindable() if wanted else {}, {}
    for name, written in wanted.items():
        action, key = name.lower(), written.lower().replace(" ", "")
        last = [each.rpartition("+")[2] for each in key.split(",")]
        if action not in known:
            complaints.append(f"config.toml: [keys] has no {name!r}. It has: {', '.join(sorted(known))}.")
        elif not all(len(each) == 1 or each in _NAMED for each in last):
            complaints.append(f"config.toml: {written!r} is not a key. Write it like 'ctrl+s' or 'f10'.")
        else:
            keys[action] = key
    return keys
