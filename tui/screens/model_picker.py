"""The first-run screen, and the model picker that it becomes once there is a model."""

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option

from agent.providers.local.weights import BASIC, DEFAULT
from agent.providers.services import HOSTED
from tui.screens.panel import Panel

_EMBEDDED = (
    f"Free and private: {DEFAULT.label}, a {DEFAULT.download_bytes / 1e9:.1f} GB download, once.\n"
    f"If that is out of reach, a basic model: {BASIC.download_bytes / 1e9:.1f} GB."
)
_WAYS = (
    ("local", "Run a model on this machine", _EMBEDDED),
    ("key", "Paste an API key", "Anthropic or OpenAI: the best answers, billed by the token."),
    ("server", "Use a local server", "Ollama, llama.cpp, LM Studio, vLLM and the like."),
)
_TOUR = ("tour", "Take the tour", "A scripted conversation. No key, network or download.")
_OTHER = ("other", "Name another model", "Any that the providers, Ollama or Hugging Face have.")


class ModelPicker(Panel[str]):
    """Gives a model, or one of `key`, `server`, `other` and `tour`."""

    DEFAULT_CLASSES = "dialog"

    def __init__(self, current: str) -> None:
        super().__init__("Model" if current else "Welcome to Satchel")
        self._current = current

    def body(self) -> ComposeResult:
        if not self._current:
            yield Static("Satchel needs a model to research with. /model changes it later.", classes="note")
            yield OptionList(*(each for way in (*_WAYS, _TOUR) for each in (_way(*way), None)))
            return
        hosted = [model for service in HOSTED for model in service.suggested]
        named = (
            Option(Content(f"{model}{'  (in use)' * (model == self._current)}"), model) for model in hosted
        )
        yield OptionList(*named, None, *(_way(*way) for way in (*_WAYS, _OTHER)))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(event.option_id)


def _way(choice: str, title: str, note: str) -> Option:
    return Option(Content.assemble((title, "bold"), "\n", (note, "dim")), choice)
