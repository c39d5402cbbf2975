"""Reads `config.toml`, and lays the variables and flags over it."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from agent.errors import SatchelError
from agent.paths import config_folder
from agent.settings import Choices, Settings
from tui.cli.options import TURN_OPTIONS
from tui.cli.textfile import read_text
from tui.launch import Launch

_OPTIONS = {option.name or "": option for option in TURN_OPTIONS}
_ONLY_IN_CONFIG = {"instructions": str, "theme": str, "keys": dict}


def config_path() -> Path:
    return config_folder() / "config.toml"


def launch_from(context: click.Context) -> Launch:
    """Flags count on either side of the command's name."""
    config = _read(config_path())
    variables, flags = (
        _given(context, source) for source in (ParameterSource.ENVIRONMENT, ParameterSource.COMMANDLINE)
    )
    given = variables | flags
    values: dict[str, Any] = {}
    for layer in (config, variables, flags):
        values |= layer
        if "base_url" in layer:  # a server is for the model in force where it was named, not for a later one
            values["base_url_model"] = values.get("model")
    return Launch(
        Settings(**_fields_of(Settings, values)),
        Choices(**_fields_of(Choices, {"model": ""} | values)),
        _fields_of(Choices, given),
        given.get("resume", "" if given.get("latest") else None),
        values.get("theme"),
        values.get("keys", {}),
        flags.get("attach", ()),
        frozenset(given),
    )


def _given(context: click.Context, source: ParameterSource) -> dict[str, Any]:
    return {
        name: value
        for each in (context.find_root(), context)
        for name, value in each.params.items()
        if each.get_parameter_source(name) == source
    }


def _fields_of(holder: type[Settings | Choices], values: dict[str, Any]) -> dict[str, Any]:
    return {each.name: values[each.name] for each in fields(holder) if each.name in values}


def _read(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    import tomllib

    try:
        with path.open("rb") as file:
            table = tomllib.loads(read_text(file, str(path)))
    except OSError as error:
        raise SatchelError(f"Cannot read {path}: {error.strerror}.", "Check its permissions.") from None
    except (ValueError, RecursionError) as error:
        raise SatchelError(
            f"{path} is not valid TOML: {error}.",
            "Put text in quotes, and a Windows path in 'single quotes'.",
        ) from None
    names = {key: key.strip().lower().replace("-", "_") for key in table}
    names |= {key: "mcp_tables" for key in table if names[key] == "mcp" and isinstance(table[key], dict)}
    return {names[key]: _checked(path, key, names[key], value) for key, value in table.items()}


def _checked(path: Path, key: str, name: str, value: Any) -> Any:
    if name == "mcp_tables" and isinstance(value, dict):
        return value
    if kind := _ONLY_IN_CONFIG.get(name):
        texts = value.values() if isinstance(value, dict) else [value]
        if isinstance(value, kind) and all(isinstance(text, str) for text in texts):
            return value
        raise SatchelError(
            f"{path}: {key} must be {'text' if kind is str else 'a table of text'}.", "Correct it."
        )
    if name not in _OPTIONS:
        raise SatchelError(f"{path}: there is no setting {key!r}.", _suggestion(name, value))
    option = _OPTIONS[name]
    if isinstance(value, dict) or (isinstance(value, list) and not option.multiple):
        raise SatchelError(f"{path}: {key} takes one value.", "Correct it.")
    try:
        parsed = [option.type(str(each)) for each in (value if isinstance(value, list) else [value])]
    except click.BadParameter as error:
        raise SatchelError(f"{path}: {key}: {error.message}") from None
    parsed = [path.parent / each if isinstance(each, Path) else each for each in parsed]
    return tuple(parsed) if option.multiple else parsed[0]


def _suggestion(name: str, value: object) -> str:
    if name.endswith("key"):
        return "Keys belong in variables such as ANTHROPIC_API_KEY, or in the keyring through /model."
    if isinstance(value, dict):
        return "Settings go at the top of the file, under no [heading]."
    import difflib

    close = difflib.get_close_matches(name, [*_OPTIONS, *_ONLY_IN_CONFIG], 1)
    return f"Did you mean {close[0]}?" if close else "The settings are the flags that `satchel --help` lists."
