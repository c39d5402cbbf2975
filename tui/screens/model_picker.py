"""The first-run screen, and the model picker that it becomes once there is a model."""

from collections.abc import Collection

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option

from agent.providers.local.weights import BASIC, DEFAULT
from agent.providers.services import EMBEDDED, HOSTED, Service
from tui.screens.panel import Panel
from tui.widgets.options import Options

_EMBEDDED = (
    f"Free and private: {DEFAULT.label}, a {DEFAULT.download_bytes / 1e9:.1f} GB download, once.\n"
    f"If that is out of reach, a basic model: {BASIC.download_bytes / 1e9:.1f} GB."
)
_HOSTS = ", ".join(service.title for service in HOSTED)
_WAYS = (
    (EMBEDDED.prefix, "Run a model on this machine", _EMBEDDED),
    ("key", "Paste an API key", f"The best answers, billed by the token. For any of:\n{_HOSTS}."),
    ("server", "Use a local server", "Ollama, llama.cpp, LM Studio, vLLM and the like."),
)
_BRIEFLY = {EMBEDDED.prefix: f"a {DEFAULT.download_bytes / 1e9:.1f} GB download, once"}
_TOUR = ("tour", "Take the tour", "A scripted conversation. No key, network or download.")
_OTHER = ("other", "Name another model")


class ModelPicker(Panel[str]):
    """Gives a model, or one of `key`, `server`, `other` and `tour`."""

    DEFAULT_CLASSES = "dialog"

    def __init__(self, current: str, keyed: Collection[Service]) -> None:
        super().__init__("Model" if current else "Welcome to Satchel")
        self._current, self._keyed = current, keyed

    def body(self) -> ComposeResult:
        if not self._current:
            yield Static("Satchel needs a model to research with. /model changes it later.", classes="note")
            yield Options(*(each for way in (*_WAYS, _TOUR) for each in (_way(*way), None)))
            return
        ready = [self._model(model) for service in self._keyed for model in service.suggested]
        others = [self._model(each.suggested[0], "needs a key") for each in HOSTED if each not in self._keyed]
        ways = [
            _line(choice, (title, "bold"), _BRIEFLY.get(choice, "")) for choice, title, *_ in (*_WAYS, _OTHER)
        ]
        yield Options(*ready, *others, None, *ways)

    def _model(self, model: str, note: str = "") -> Option:
        return _line(model, model, "in use" if model == self._current else note)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(event.option_id)


def _way(choice: str, title: str, note: str) -> Option:
    return Option(Content.assemble((title, "bold"), "\n", (note, "dim")), choice)


def _line(choice: str, title: str | tuple[str, str], note: str) -> Option:
    return Option(Content.assemble(title, (f"  ({note})" if note else "", "dim")), choice)
