"""Lists the models of a server that the user names."""

import httpx

from agent.errors import SatchelError
from agent.providers.endpoint import locate
from agent.providers.facts import dig


def served_models(address: str) -> tuple[str, list[str]]:
    """Its base URL, and its models as Satchel names them. Blocks."""
    endpoint = locate("compat:any", address if "://" in address else f"http://{address}", None)
    headers = {"Authorization": f"Bearer {endpoint.key}"}
    try:
        with httpx.Client(timeout=5, headers=headers, trust_env=not endpoint.is_loopback) as client:
            listed = dig(client.get(f"{endpoint.url}/models").raise_for_status().json(), "data")
            kind = "ollama" if client.get(f"{endpoint.root}/api/ps").is_success else "compat"
    except (httpx.HTTPError, ValueError) as error:
        raise SatchelError(
            f"{endpoint.host} did not list its models ({type(error).__name__}).",
            "Check that the server is running, its port, and SATCHEL_API_KEY if it wants a key.",
        ) from None
    names = [name for entry in (listed if isinstance(listed, list) else ()) if (name := dig(entry, "id"))]
    if not names:
        raise SatchelError(f"{endpoint.host} has no model.", "Load one there first, as with `ollama pull`.")
    return endpoint.url, [f"{kind}:{name}" for name in names]
