"""The line of keys along the bottom of every screen: the bindings that have a description to show.

Textual's footer is a widget for each key, all rebuilt at each change of focus. At launch that is a fifth of
a second, in which the user is typing.
"""

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from tui.widgets.rows import spread


class KeyBar(Widget):
    ALLOW_SELECT = False

    def __init__(self, last: str = "command_palette") -> None:
        """The key of the action `last` stands on the right, and is there however narrow the bar."""
        super().__init__()
        self._last = last

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())
        self.app.screen_change_signal.subscribe(self, lambda _: self.refresh())

    def render(self) -> Content:
        if self.screen is not self.app.screen:  # its keys do nothing while it is covered
            return Content()
        first_keys: dict[str, Binding] = {}  # an action can have several
        bindings = [each.binding for each in self.screen.active_bindings.values()]
        for binding in sorted(bindings, key=lambda binding: binding.key != "enter"):
            if binding.show or binding.action == self._last:
                first_keys.setdefault(binding.action, binding)
        labels = {action: self._label(binding) for action, binding in first_keys.items()}
        last = labels.pop(self._last, Content())
        keys = _fitted(list(labels.values()), self.size.width - last.cell_length - 1)
        return spread(keys, last, self.size.width)

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)

    def _label(self, binding: Binding) -> Content:
        key = "enter" if binding.key == "enter" else self.app.get_key_display(binding)
        return Content.assemble(
            (key, "bold $footer-key-foreground"),
            (
                f" {binding.description[:1].upper()}{binding.description[1:]}",
                "$footer-description-foreground",
            ),
        ).stylize(Style.from_meta({"key": binding.key}))


def _fitted(labels: list[Content], width: int) -> Content:
    """The gaps narrow first; then the last keys go, whole."""
    for gap in ("  ", " "):
        if (line := Content(gap).join(labels)).cell_length <= max(width, 0):
            return line
    return _fitted(labels[:-1], width)
