"""The line of keys along the bottom of the chat.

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

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def render(self) -> Content:
        bindings = [each.binding for each in self.screen.active_bindings.values()]
        first_keys: dict[str, Binding] = {}  # an action can have several
        for binding in bindings:
            if binding.show:
                first_keys.setdefault(binding.action, binding)
        keys = Content(" ").join(self._label(each) for each in first_keys.values())
        palette = Content().join(self._label(each) for each in bindings if each.action == "command_palette")
        return spread(keys, palette, self.size.width)

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)

    def _label(self, binding: Binding) -> Content:
        return Content.assemble(
            (self.app.get_key_display(binding), "bold $footer-key-foreground"),
            (f" {binding.description}", "$footer-description-foreground"),
        ).stylize(Style.from_meta({"key": binding.key}))
