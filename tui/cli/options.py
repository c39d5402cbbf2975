"""The options that the chat and the commands share. Each is also a variable and a key of `config.toml`."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any, get_args

import click

from agent.errors import SatchelError
from agent.providers.names import FORMS
from agent.settings import Choices, Effort, Settings
from tui.figures import amount_of_dollars
from tui.parsing import SMALLEST_BUDGET, model_name, path_from, whole_number

SEARCH_CHOICES = ("auto", "ddgs", "searxng", "brave", "tavily", "firecrawl", "provider", "off")


class _Parsed(click.ParamType[object]):
    def __init__(self, name: str, parse: Callable[[str], object]) -> None:
        self.name, self._parse = name, parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> object:
        try:
            return self._parse(str(value).strip())
        except SatchelError as error:
            self.fail(str(error), param, ctx)


class _PolicyName(click.Choice[str]):
    """Looks the names up when it is asked for them: importing the policies would delay the first screen."""

    def __init__(self) -> None:
        self.case_sensitive = False

    @property
    def choices(self) -> tuple[str, ...]:  # type: ignore[override]
        from agent.policies import POLICIES

        return tuple(POLICIES)


def _number(name: str, least: int) -> _Parsed:
    return _Parsed(name, lambda text: whole_number(text, least))


def _option(flag: str, kind: click.ParamType[Any] | None, meaning: str, **extras: Any) -> click.Option:
    """Defaults are shown but not set, so that an option which was not given can be told apart."""
    name = flag.partition("/")[0].removeprefix("--").replace("-", "_")
    defaults = {each.name: each.default for holder in (Settings, Choices) for each in fields(holder)}
    if (default := defaults.get(name)) and type(default) in (str, int):
        meaning += f" Default: {default}."
    return click.Option(
        [flag], type=kind, help=meaning, envvar=f"SATCHEL_{name.upper()}", default=None, **extras
    )


def _choice(*names: str) -> click.ParamType[Any]:
    return click.Choice(names, case_sensitive=False)


_MODEL, _URL = _Parsed("MODEL", model_name), _Parsed("URL", str)
MODEL_OPTIONS = [
    _option("--model", _MODEL, f"{FORMS}."),
    _option("--summary-model", _MODEL, "Writes the summary. Default: the provider's cheapest."),
    _option("--context-window", _number("TOKENS", 1_000), "The model's window, if it is unknown or smaller."),
    _option("--budget", _number("TOKENS", SMALLEST_BUDGET), "History kept by window, summary and evidence."),
    _option("--keep-turns", _number("N", 0), "Earlier turns whose results stub sends whole."),
    _option("--trim-steps/--no-trim-steps", None, "Within a turn, stub the results that the model has read."),
    _option("--ceiling", _number("TOKENS", 100), "The largest request. Default: what the window allows."),
    _option("--cache", _choice("off", "5m", "1h"), "How long the provider keeps the prompt cached."),
]
TURN_OPTIONS = [
    *MODEL_OPTIONS,
    _option("--base-url", _URL, "The address of the model's server. A compat: model needs it."),
    _option("--policy", _PolicyName(), "What each request carries of the history."),
    _option("--effort", _choice(*get_args(Effort)), "How hard the model thinks."),
    _option("--images", _choice("auto", "on", "off"), "Whether the model is shown pages and pictures."),
    _option("--max-steps", _number("N", 1), "Requests in one turn; the last must answer."),
    _option(
        "--max-cost",
        _Parsed("DOLLARS", amount_of_dollars),
        "The most that a conversation or a research run may cost.",
    ),
    _option("--stall-timeout", _number("SECONDS", 1), "Give up on a model that is silent for this long."),
    _option(
        "--verify/--no-verify", None, "Always, or never, have claims judged. Default: where it is cheap."
    ),
    _option("--worker-model", _MODEL, "Does the reading in a research run. Default: --model."),
    _option("--token-cap", _number("TOKENS", 1_000), "Caps a research run whose price is unknown."),
    _option("--match", _choice("meaning", "words"), "How passages are ranked; meaning uses words too."),
    _option(
        "--search", _choice(*SEARCH_CHOICES), "The web search service; auto follows the keys that are set."
    ),
    _option("--fetch", _choice("given", "any", "off"), "Which addresses the model may read without asking."),
    _option("--searxng-url", _URL, "Your SearXNG server."),
    _option("--allow-host", _Parsed("HOST", str), "A private host that pages may come from.", multiple=True),
    _option("--sql", _Parsed("FILE", path_from), "A SQLite database that the model may read."),
    _option("--docs", _Parsed("DIR", path_from), "A folder of documents to search."),
    _option("--library/--no-library", None, "Let the model search your library. On by default."),
    _option("--collection", _Parsed("NAME", str), "Search only this folder or Zotero collection of it."),
    _option("--mcp", _Parsed("FILE", path_from), "A JSON file of MCP servers to start.", multiple=True),
    _option("--allow-tool", _Parsed("NAME", str), "An MCP tool that may run without asking.", multiple=True),
]


def option_named(name: str) -> click.Option:
    return next(option for option in TURN_OPTIONS if option.name == name)


RESUME_OPTIONS = [
    click.Option(["-c", "--continue", "latest"], is_flag=True, help="Go on with the latest conversation."),
    click.Option(["--resume"], metavar="ID", help="Go on with this conversation."),
]
ATTACH_OPTION = click.Option(
    ["--attach"], type=_Parsed("FILE", path_from), multiple=True, help="Add this file to the first question."
)
JSON_OPTION = click.Option(["--json", "as_json"], is_flag=True, help="Print JSON.")
