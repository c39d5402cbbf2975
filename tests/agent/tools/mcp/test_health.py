import pytest

from agent.errors import SatchelError
from agent.settings import Settings
from agent.tools.mcp.health import check_servers


async def test_every_server_is_described_and_none_is_called(rig, own_home):
    own_home.mkdir()  # where config.toml is, and so where its servers run
    tables = {"notes": rig.notes(), "spare": {**rig.notes(), "disabled": True}}
    assert (
        await check_servers(Settings(mcp_tables=tables))
        == "notes: 6 of 8 tools are read-only.\nspare: disabled."
    )
    with pytest.raises(SatchelError, match=r"(?s)read-only.*\nbad: It exited.*ZOTERO_KEY"):
        await check_servers(Settings(mcp_tables=tables | {"bad": rig.notes("broken")}))
    assert not rig.recorded("call")
