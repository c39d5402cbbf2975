"""Finds the files that a prompt names with @, completes such a name, and makes one of a dropped path."""

import os
import re
import shlex
from pathlib import Path
from urllib.parse import unquote, urlsplit

from agent.reading.kinds import PICTURES, SUFFIXES, suffix
from agent.text.file_names import comparable, on_disk

# After a space or an opening bracket, so that an e-mail address is none. Quoted, or with spaces escaped.
_MENTION = re.compile(r"""(?<![^\s(\[（，、：])@(?:"([^"\n]+)"|'([^'\n]+)'|((?:\\ |[^\s，。、；？！）])+))""")
_UNFINISHED = re.compile(r"""(?<![^\s(\[])@(?!')((?:\\ |[^\s"])*)$""")
_CODE = re.compile(r"```.*?(?:```|$)|`[^`\n]*`", re.DOTALL)
_PATH_START = re.compile(r"~?/|\.\.?[/\\]|[A-Za-z]:[/\\]")
_TRAILING = re.compile(r"""(['’]s)?[.,;:!?)\]'"]*$""")
_LONGEST_PATH = 1_024
MOST_FILES = 20  # with one question


def mentioned(text: str) -> list[str]:
    """Paths as typed, with repeats. `@alice` and `@types/node` are none, and nor is anything in code."""
    names = []
    for double, single, bare in _MENTION.findall(_CODE.sub(" ", text)) if "@" in text else ():
        name = double or single or _TRAILING.sub("", bare[:_LONGEST_PATH].replace("\\ ", " "))
        is_named_as_a_file = suffix(name) in SUFFIXES | PICTURES or _PATH_START.match(name)
        if is_named_as_a_file or ((not bare or "/" in name or "." in name) and _is_file(name)):
            names.append(name)
    return names


def mention(path: str) -> str:
    path = path if suffix(path) or _PATH_START.match(path) else f"./{path}"
    if not re.search(r"[\s，。、；？！）]", path) and _TRAILING.sub("", path) == path:
        return f"@{path}"
    return f"@'{path}'" if '"' in path else f'@"{path}"'


def completions(text: str, most: int) -> list[str]:
    """The endings that would finish the @path at the end of the text: folders, and files that can be read."""
    if not (typed := _UNFINISHED.search(text[-_LONGEST_PATH:])):
        return []
    folder, _, start = typed[1].replace("\\ ", " ").rpartition("/")
    start = comparable(start)
    try:
        with os.scandir(on_disk(Path(f"{folder}/" if "/" in typed[1] else ".").expanduser())) as entries:
            names = [
                comparable(each.name) + ("/" if each.is_dir() else "")
                for each in entries
                if comparable(each.name).startswith(start)
                and (start or not each.name.startswith("."))
                and comparable(each.name).isprintable()
                and (each.is_dir() or suffix(each.name) in SUFFIXES | PICTURES)
            ]
    except (OSError, RuntimeError, ValueError):
        return []
    return [name[len(start) :].replace(" ", "\\ ") for name in sorted(names) if name != start][:most]


def dropped(pasted: str) -> str | None:
    """Mentions, if all that was pasted is the paths of files. Terminals quote, escape or URL-encode them."""
    text = pasted.strip()
    if not text or len(text) > 16 * _LONGEST_PATH:
        return None
    try:
        words = shlex.split(text, posix=os.name != "nt")
    except ValueError:
        words = []
    for parts in (text.splitlines(), words):
        paths = [
            unquote(urlsplit(each).path) if each.startswith("file:///") else each.strip('"') for each in parts
        ]
        if paths and all(_PATH_START.match(path) and _is_file(path) for path in paths):
            return " ".join(map(mention, paths)) + " "
    return None


def _is_file(name: str) -> bool:
    return os.path.isfile(on_disk(Path(os.path.expanduser(name))))  # noqa: PTH111, PTH113 (these never raise)
