"""Reads which servers the user wants. A file that cannot be read is an error; a bad entry fails alone."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agent.errors import SatchelError
from agent.tools.mcp.names import server_name

_LARGEST_FILE = 10_000_000
_CALL_SECONDS = 45  # as for a page
_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}")
_UNKNOWN = re.compile(r"\$\{(?!env:)\w+:(?!-)[^}]*\}")  # VS Code's ${input:ID} and the like
# VS Code allows comments, and a comma after the last item. Strings are matched so that they stay.
_COMMENT = r"//[^\n]*+|/\*(?:[^*]|\*(?!/))*+\*/"
_NOT_JSON = re.compile(rf'("(?:[^"\\]|\\.)*+")|{_COMMENT}|,(?=(?:\s|{_COMMENT})*+[]}}])')
_SHORTEST_SECRET = 8
_EXAMPLE = 'Write it as {"mcpServers": {"NAME": {"command": "...", "args": []}}}.'


@dataclass(frozen=True, slots=True, repr=False)
class Program:
    """A server that Satchel runs, and talks to over its standard input and output."""

    command: str
    args: tuple[str, ...]
    env: Mapping[str, str]
    folder: Path


@dataclass(frozen=True, slots=True, repr=False)
class Remote:
    url: str
    headers: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class ServerConfig:
    name: str
    route: Program | Remote | SatchelError  # or what is wrong with the entry
    is_disabled: bool = False
    call_seconds: float = _CALL_SECONDS
    secrets: tuple[str, ...] = field(default=(), repr=False)

    def redacted(self, text: str) -> str:
        """A server's complaint may quote its key, and would be stored and sent to the model."""
        for secret in self.secrets:
            text = text.replace(secret, "[hidden]")
        return text


def configured(tables: Mapping[str, Any], files: Iterable[Path], config_folder: Path) -> list[ServerConfig]:
    """`tables` are those of config.toml. A later entry replaces an earlier one of the same name."""
    entries = {name: (entry, config_folder) for name, entry in tables.items()}
    for path in files:
        entries |= {name: (entry, path.absolute().parent) for name, entry in _read(path).items()}
    configs: dict[str, ServerConfig] = {}
    for written, (entry, folder) in entries.items():
        name = server_name(written)
        if name in configs:
            raise SatchelError(f"Two MCP servers would both be called {name}.", f"Rename {written!r}.")
        is_disabled = isinstance(entry, dict) and (entry.get("disabled") or entry.get("enabled") is False)
        try:
            configs[name] = _config(name, entry, folder, bool(is_disabled))
        except SatchelError as error:
            configs[name] = ServerConfig(name, error, bool(is_disabled))
    return list(configs.values())


def _read(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST_FILE + 1)
        if len(data) > _LARGEST_FILE:
            raise SatchelError(f"{path} is larger than the limit of {_LARGEST_FILE // 1_000_000} MB.")
        content = json.loads(
            _NOT_JSON.sub(lambda found: found[1] or " ", data.decode(json.detect_encoding(data)))
        )
    except OSError as error:
        raise SatchelError(f"Cannot read {path}: {error.strerror}.", "Check the path in --mcp.") from None
    except (ValueError, RecursionError) as error:
        raise SatchelError(
            f"{path} is not valid JSON: {error}.",
            "JSON puts text in double quotes, and writes a backslash twice.",
        ) from None
    entries = content.get("mcpServers", content.get("servers")) if isinstance(content, dict) else None
    if not isinstance(entries, dict):
        raise SatchelError(f"{path} has no mcpServers object.", _EXAMPLE)
    return entries


def _config(name: str, entry: Any, folder: Path, is_disabled: bool) -> ServerConfig:
    if not isinstance(entry, dict):
        raise SatchelError("Its entry is not a table.", "Give each server a name, with a command or a url.")
    seconds = entry.get("timeout_seconds", _CALL_SECONDS)
    if type(seconds) not in (int, float) or not seconds > 0:
        raise SatchelError("Its timeout_seconds is not a positive number.")
    entry = _located(entry, folder)
    route = _program(entry, folder) if entry.get("command") else _remote(entry)
    values = route.env.values() if isinstance(route, Program) else [route.url, *route.headers.values()]
    secrets = {*values, *(value.removeprefix("Bearer ") for value in values)}
    secrets |= {os.environ.get(each[1], "") for each in _VARIABLE.finditer(str(entry))} - {str(Path.home())}
    hidden = sorted((each for each in secrets if len(each) >= _SHORTEST_SECRET), key=len, reverse=True)
    return ServerConfig(name, route, is_disabled, seconds, tuple(hidden))


def _program(entry: dict[str, Any], folder: Path) -> Program:
    args = entry.get("args") or []
    if not isinstance(args, list):
        raise SatchelError("Its args is not a list.", 'Write each argument apart, as ["-y", "package"].')
    command, words = _path(entry["command"], "command"), tuple(_path(each, "args") for each in args)
    env = _env_file(folder / _path(entry["envFile"], "envFile")) if entry.get("envFile") else {}
    return Program(command, words, env | _texts(entry, "env"), folder / _path(entry.get("cwd") or ".", "cwd"))


def _located(value: Any, folder: Path) -> Any:
    """With VS Code's names for folders filled in. Its file is .vscode/mcp.json."""
    if isinstance(value, dict):
        return {key: _located(each, folder) for key, each in value.items()}
    if isinstance(value, list):
        return [_located(each, folder) for each in value]
    workspace = folder.parent if folder.name in (".vscode", ".cursor") else folder
    for name, path in (
        (("workspaceFolder", workspace), ("userHome", Path.home())) if isinstance(value, str) else ()
    ):
        value = value.replace(f"${{{name}}}", str(path))
    return value


def _env_file(path: Path) -> dict[str, str]:
    from dotenv import dotenv_values

    try:
        with path.open(encoding="utf-8-sig") as file:
            return {name: value or "" for name, value in dotenv_values(stream=file).items()}
    except (OSError, ValueError) as error:
        raise SatchelError(f"Its envFile cannot be read: {error}.") from None


def _path(value: Any, key: str) -> str:
    return os.path.expanduser(_text(value, key))  # noqa: PTH111 (a Path would rewrite a URL's slashes)


def _remote(entry: dict[str, Any]) -> Remote:
    url = _text(entry.get("url") or entry.get("serverUrl") or entry.get("httpUrl") or "", "url").strip()
    if not url:
        raise SatchelError("Its entry has neither a command nor a url.")
    if not re.match(r"https?://[^/\s]+", url, re.IGNORECASE):
        raise SatchelError("Its url does not start with http:// or https://.")
    if entry.get("type") == "sse":
        raise SatchelError(
            "It asks for the older SSE transport.",
            "Use its Streamable HTTP address, which often ends in /mcp.",
        )
    headers = {name: value.strip() for name, value in _texts(entry, "headers").items()}
    if not all(text.isascii() and text.isprintable() for text in (*headers, *headers.values())):
        raise SatchelError("One of its headers holds a character that cannot be sent.", "Use plain ASCII.")
    return Remote(url, headers)


def _texts(entry: dict[str, Any], key: str) -> dict[str, str]:
    table = entry.get(key) or {}
    if not isinstance(table, dict):
        raise SatchelError(f"Its {key} is not a table of names and values.")
    return {name: _text(value, key) for name, value in table.items()}


def _text(value: Any, key: str) -> str:
    if isinstance(value, int | float):
        return json.dumps(value)
    if not isinstance(value, str):
        raise SatchelError(f"Its {key} can hold only text.")
    if unknown := _UNKNOWN.search(value):
        raise SatchelError(
            f"Its {key} has {unknown[0][:80]}, which only an editor can fill in.",
            "Write ${env:NAME} in its place, and set that variable.",
        )
    return _VARIABLE.sub(_variable, value)


def _variable(named: re.Match[str]) -> str:
    value = os.environ.get(named[1]) or named[2]
    if value is None:
        raise SatchelError(f"Its entry uses the variable {named[1]}, which is not set.", "Set it.")
    return value
