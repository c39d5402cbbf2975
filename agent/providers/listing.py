"""Lists the models of a server that the user names."""

from contextlib import aclosing

from agent.errors import SatchelError
from agent.providers.connections.base import Connection
from agent.providers.connections.direct import DirectConnection
from agent.providers.endpoint import Endpoint
from agent.providers.facts import dig, entries
from agent.providers.services import COMPAT, LM_STUDIO, OLLAMA, Service

_SECONDS = 5


async def served_models(endpoint: Endpoint) -> list[str]:
    """As Satchel names them."""
    async with aclosing(DirectConnection(endpoint)) as connection:
        listed = entries(await connection.fetch(f"{endpoint.url}/models", seconds=_SECONDS), "data")
        service = await _recognised(connection)
    names = [name for entry in listed if isinstance(name := dig(entry, "id"), str) and name.isprintable()]
    if not names:
        raise SatchelError(f"{endpoint.host} lists no model.", "Load one there first, as with `ollama pull`.")
    return [f"{service.prefix}:{name}" for name in names]


async def _recognised(connection: Connection) -> Service:
    endpoint = connection.endpoint
    if endpoint.service is COMPAT and not endpoint.key:  # under another prefix, the key would not be sent
        for service, path, name in ((OLLAMA, "/api/ps", "models"), (LM_STUDIO, "/api/v0/models", "data")):
            if isinstance(dig(await connection.look_up(endpoint.root + path), name), list):
                return service
    return endpoint.service
