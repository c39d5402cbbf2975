import os
import resource
import sqlite3
from contextlib import closing

import pytest

from agent.errors import SatchelError
from agent.paths import data_folder
from tui.saving import save


def make_database(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE TABLE kept (x)")
    return path


def test_a_write_that_runs_out_of_room_leaves_the_good_file_and_nothing_else(tmp_path):
    (good := tmp_path / "out" / "report.md").parent.mkdir()
    good.write_text("good")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1_000, limits[1]))
    try:
        with pytest.raises(SatchelError, match=r"Cannot write .*report\.md"):
            save(good, "x" * 5_000)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [(each.name, each.read_text()) for each in good.parent.iterdir()] == [("report.md", "good")]


@pytest.mark.parametrize("ending", ["", "-wal", "-shm", "-journal"])
@pytest.mark.parametrize("is_ours", [True, False])
def test_no_file_of_a_database_is_written_over_by_any_name(tmp_path, ending, is_ours):
    database = make_database(data_folder() / "satchel.db" if is_ours else tmp_path / "results.sqlite")
    before, target = database.read_bytes(), database.with_name(database.name + ending)
    (tmp_path / "soft.md").symlink_to(target)
    (tmp_path / "hard.md").hardlink_to(database)
    for name in (target, tmp_path / "soft.md", tmp_path / "hard.md"):
        with pytest.raises(SatchelError, match="belongs to a database"):
            save(name, "text")
    assert database.read_bytes() == before
    assert target.exists() == (not ending)


def test_a_replaced_file_keeps_its_permissions_and_the_link_to_it(tmp_path):
    (file := tmp_path / "private.md").touch(0o600)
    (link := tmp_path / "link.md").symlink_to(file)
    save(link, "new")
    assert (link.is_symlink(), file.read_text(), file.stat().st_mode & 0o777) == (True, "new", 0o600)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:  # noqa: PTH123
        save(pipe, "text")
        assert reader.read() == "text"
