import re
import shlex

import click
import pytest

from tests.manual import PAGES, regenerated
from tui.cli.config import config_path, launch_from
from tui.cli.main import satchel

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@each_page
def test_generated_tables_match_the_code(page):
    text = page.read_text("utf-8")
    assert text == regenerated(text), "run `make docs`"


@each_page
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@each_page
def test_example_commands_use_real_options(page):
    for line in re.findall(r"^satchel (.*)", page.read_text("utf-8"), re.MULTILINE):
        words = shlex.split(line, comments=True) or [""]
        command = satchel.commands.get(words[0], satchel)
        known = {flag for each in command.get_params(click.Context(command)) for flag in each.opts}
        assert {word for word in words if re.match(r"--?\w", word)} <= known, line


def test_the_example_config_loads():
    page = next(page for page in PAGES if page.name == "settings.md")
    config_path().parent.mkdir()
    config_path().write_text(re.search(r"```toml\n(.*?)```", page.read_text("utf-8"), re.DOTALL)[1], "utf-8")
    launch = launch_from(click.Context(satchel))
    assert launch.settings.instructions
    assert launch.keys
