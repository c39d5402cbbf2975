import asyncio
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from agent.errors import SatchelError
from agent.providers.local.header import read_header
from agent.providers.local.weights import BASIC, DEFAULT, obtain
from tests.agent.providers.local.tiny_model import repository

MIB = 1 << 20
REPO, FILE = "maker/model-GGUF", "model Q4_K_M.gguf"


def ignore(progress):
    pass


def large_files(home):
    return [path.name for path in home.rglob("*") if path.is_file() and path.stat().st_size]


async def cancel_when(name, condition):
    task = asyncio.create_task(obtain(name, lambda progress: condition(progress) and task.cancel()))
    with pytest.raises(asyncio.CancelledError):
        await task


@pytest.fixture
def content(hub, tiny_gguf):
    content = tiny_gguf.read_bytes() + bytes(range(256)) * (3 * MIB // 256)
    hub.repos[REPO] = {FILE: content}
    return content


async def test_a_download_reports_progress_and_is_then_used_offline(hub, content):
    seen = []
    weights = await obtain(REPO, seen.append)
    assert weights.path.read_bytes() == content
    assert (seen[-1].label, seen[-1].done, seen[-1].total) == ("Downloading model-GGUF", *[len(content)] * 2)
    hub.repos.clear()
    assert (await obtain(REPO.upper(), pytest.fail)).path == weights.path


@pytest.mark.parametrize(
    ("names", "chosen"),
    [
        (["m-F16.gguf", "m-Q8_0.gguf", "m-Q4_K_M.gguf", "m-Q2_K.gguf"], "m-Q4_K_M.gguf"),
        (["mmproj-q4_k_m.gguf", "m-q4_0-00001-of-00002.gguf", "m-bf16.gguf", "m-q8_0.gguf"], "m-q8_0.gguf"),
        (["README.md", "folder/M.GGUF"], "folder/M.GGUF"),
    ],
)
async def test_a_sensible_quantisation_is_chosen(hub, tiny_gguf, names, chosen):
    hub.repos[REPO] = dict.fromkeys(names, tiny_gguf.read_bytes())
    await obtain(REPO, ignore)
    assert hub.downloads == [(chosen, 0)]


@pytest.mark.parametrize("honours_ranges", [True, False])
async def test_a_broken_connection_is_reopened(hub, content, honours_ranges):
    hub.breaks_at, hub.honours_ranges = [MIB], honours_ranges
    assert (await obtain(REPO, ignore)).path.read_bytes() == content
    assert hub.downloads == [(FILE, 0), (FILE, MIB if honours_ranges else 0)]


async def test_a_stalled_download_can_be_cancelled_and_resumed(hub, content, own_home):
    hub.breaks_at = [MIB]
    hub.flowing.clear()
    task = asyncio.create_task(obtain(REPO, ignore))
    async with asyncio.timeout(30):
        while not large_files(own_home):
            await asyncio.sleep(0.01)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    hub.flowing.set()
    assert (await obtain(REPO, ignore)).path.read_bytes() == content
    assert hub.downloads[1][1] > 0


async def test_a_download_cancelled_at_its_last_byte_is_finished_later(hub, content):
    await cancel_when(REPO, lambda progress: progress.done == len(content))
    assert (await obtain(REPO, ignore)).path.read_bytes() == content


async def test_part_of_an_older_revision_is_not_resumed(hub, content, own_home):
    hub.breaks_at = [MIB, MIB]
    with pytest.raises(SatchelError, match="it will go on from there"):
        await obtain(REPO, ignore)
    hub.revision = "second"
    await obtain(REPO, ignore)
    assert hub.downloads[-1] == (FILE, 0)
    assert large_files(own_home) == ["model.gguf"]


async def test_two_at_once_download_one_copy(hub, content):
    first, second = await asyncio.gather(obtain(REPO, ignore), obtain(REPO, ignore))
    assert first == second
    assert len(hub.downloads) == 1


async def test_a_damaged_download_is_deleted(hub, content, own_home):
    hub.corrupts = True
    with pytest.raises(SatchelError, match="arrived damaged"):
        await obtain(REPO, ignore)
    assert large_files(own_home) == []


async def test_a_full_disk_is_noticed_before_the_download(content, own_home, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=MIB))
    with pytest.raises(SatchelError, match=r"no room.*SATCHEL_HOME"):
        await obtain(REPO, ignore)
    assert large_files(own_home) == []


async def test_safetensors_are_converted_and_then_removed(hub, own_home):
    hub.repos[REPO] = repository()
    assert read_header((await obtain(REPO, ignore)).path).window == 2048
    assert large_files(own_home) == ["model.gguf"]


async def test_a_cancelled_conversion_keeps_the_download(hub, own_home):
    hub.repos[REPO] = repository()
    await cancel_when(REPO, lambda progress: progress.label.startswith("Converting"))
    assert sorted(large_files(own_home)) == sorted(repository())
    await obtain(REPO, ignore)
    assert len(hub.downloads) == 3


@pytest.mark.parametrize("files", [repository(architectures=["BertModel"]), {"pytorch_model.bin": b"x"}])
async def test_other_models_are_refused_before_the_large_download(hub, files):
    hub.repos[REPO] = files
    with pytest.raises(SatchelError, match="neither a one-file GGUF model"):
        await obtain(REPO, ignore)
    assert all(name.endswith(".json") for name, _ in hub.downloads)


@pytest.mark.parametrize(
    "damage",
    [
        {"model.safetensors": b"<html>Sign in</html>"},
        {"model.safetensors": repository()["model.safetensors"][:-100]},
        {"config.json": b"[1]"},
        {FILE: b"<html>Sign in</html>"},
    ],
)
async def test_unusable_files_are_explained_and_not_kept(hub, own_home, damage):
    hub.repos[REPO] = repository() | damage
    with pytest.raises(SatchelError, match=r"cannot be converted|not a GGUF model"):
        await obtain(REPO, ignore)
    assert large_files(own_home) == []


async def test_the_basic_model_stands_in_until_the_default_is_downloaded(hub, tiny_gguf):
    hub.repos[BASIC.repo] = repository()
    told = []
    basic = await obtain("", lambda progress: told.append(progress.label), told.append)
    assert "basic" in basic.label
    assert "could not be downloaded" in told[1]  # before the long download, not after it
    assert "HTTP 401" in told[1]
    assert told[2] == f"Looking for {BASIC.label}"

    hub.repos = {DEFAULT.repo: {FILE: tiny_gguf.read_bytes()}}
    again = await obtain("", pytest.fail, told.append)
    assert again.path == basic.path
    assert f"local:{DEFAULT.repo}" in told[-1]

    await obtain(DEFAULT.repo, ignore)
    assert (await obtain("", pytest.fail, pytest.fail)).label == DEFAULT.label


async def test_a_default_that_is_partly_here_is_not_given_up(hub, content):
    hub.repos = {DEFAULT.repo: {FILE: content}, BASIC.repo: repository()}
    hub.breaks_at = [MIB, MIB]
    with pytest.raises(SatchelError, match="download stopped"):
        await obtain("", ignore)


async def test_no_network_names_the_way_round(hub):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(SatchelError, match=r"Cannot reach Hugging Face.*local:FILE"):
        await obtain("", ignore)


async def test_the_users_own_file_is_used_where_it_is(tiny_gguf, monkeypatch):
    monkeypatch.setenv("HOME", str(tiny_gguf.parent))
    weights = await obtain(f"~/{tiny_gguf.name}", pytest.fail)
    assert (weights.path, weights.label) == (tiny_gguf, "tiny modèle")


@pytest.mark.parametrize("name", ["models/missing.gguf", "llama", "../..", "~nobody-at-all/x", "x" * 5000])
async def test_a_name_that_is_no_file_or_repository_is_refused(name):
    with pytest.raises(SatchelError, match="neither a file nor"):
        await obtain(name, pytest.fail)


@pytest.mark.parametrize("length", [0, 3, 30, 900])
async def test_a_file_that_is_cut_short_is_refused(tiny_gguf, tmp_path, length):
    path = tmp_path / "cut.gguf"
    path.write_bytes(tiny_gguf.read_bytes()[:length])
    with pytest.raises(SatchelError, match="not a GGUF model, or is damaged"):
        await obtain(str(path), ignore)


def test_importing_loads_nothing_heavy():
    loaded = "{'httpx', 'numpy', 'xllamacpp'} & sys.modules.keys()"
    code = f"import sys, agent.providers.local.server; print({loaded})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
