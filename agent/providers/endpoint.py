"""Where a model is served, from an address as people type it."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from agent.errors import SatchelError
from agent.network.proxies import literal_address
from agent.providers.keys import clean_key, find_key
from agent.providers.names import is_in_ollamas_cloud, is_only_hosted, split
from agent.providers.services import COMPAT, OLLAMA, SERVICES, Service, service_at, service_of

_PRIVATE_NAME = re.compile(r"[^.]+|.*\.(localhost|local|lan|internal|home\.arpa|ts\.net)")
_OLLAMA_PORT = 11434
_EXAMPLE = "http://localhost:8080/v1"


@dataclass(frozen=True, slots=True)
class Endpoint:
    service: Service
    name: str
    url: str = field(repr=False)  # what precedes `/messages`, `/responses` or `/chat/completions`
    key: str = field(repr=False)  # empty if there is none

    @property
    def model(self) -> str:
        return f"{self.service.prefix}:{self.name}" if self.name else self.service.prefix

    @property
    def root(self) -> str:
        return self.url.removesuffix("/v1")

    @property
    def host(self) -> str:
        """Fit to show: without any password."""
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def run_by(self) -> Service:
        """Whose server it is, which for a `compat:` model the address may show."""
        return service_at(self.url) if self.service is COMPAT else self.service

    @property
    def is_local(self) -> bool:
        return runs_locally(self.model, self.url)


def is_private(url: str) -> bool:
    """On this machine or its own network, as far as the address shows."""
    host = (urlsplit(url).hostname or "").rstrip(".")
    address = literal_address(host)
    return not address.is_global if address else bool(_PRIVATE_NAME.fullmatch(host))


def runs_locally(model: str, url: str) -> bool:
    """On the user's own hardware: not a hosted model behind a private gateway, nor one in Ollama's cloud."""
    service = service_of(model)
    if is_in_ollamas_cloud(model):
        return False
    return service.is_free or (service is COMPAT and is_private(url) and not is_only_hosted(model))


def locate(model: str, base_url: str | None, api_key: str | None) -> Endpoint:
    provider, name = split(model)
    service, base_url = SERVICES[provider], (base_url or "").strip()
    url = _api_url(service, base_url)
    key = clean_key(api_key or "") or find_key(provider)
    if not key and service.is_hosted and not base_url:
        raise SatchelError(
            f"There is no API key for {model}.",
            f"Set {service.key_variable}, or use --model local, which needs none.",
        )
    return Endpoint(service, name, url, key or "")


def _api_url(service: Service, address: str) -> str:
    origin = "--base-url" if address else service.address_variable
    address = address or os.environ.get(origin, "").strip() or service.address
    if not address:
        raise SatchelError(
            f"A {service.prefix} model needs the address of its server.",
            f"Pass --base-url, such as {_EXAMPLE}.",
        )
    try:
        parts = urlsplit(_ollama_url(address) if service is OLLAMA else address)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if is_valid and "api-version=" in parts.query:
        raise SatchelError(
            f"{origin} is one of Azure's older addresses, with an api-version.",
            f"Use {parts.scheme}://{parts.hostname}/openai/v1, and the deployment's name as the model's.",
        )
    if not is_valid or " " in address or not address.isprintable() or parts.query:
        raise SatchelError(
            f"{origin} is not a plain http:// or https:// address.", f"Write it like {_EXAMPLE}."
        )
    path = re.sub(r"/(chat/completions|responses|messages)$", "", parts.path.rstrip("/"))
    if not path or service.api == "messages" or service is OLLAMA:
        path = path.removesuffix("/v1") + "/v1"
    return f"{parts.scheme}://{parts.netloc}{path}"


def _ollama_url(address: str) -> str:
    """Ollama takes `host`, `host:port` and `:port`, and people set 0.0.0.0 to make it listen everywhere."""
    if "://" in address:
        return address.replace("://0.0.0.0", "://127.0.0.1")
    parts = urlsplit(f"//{address}")
    host = "127.0.0.1" if parts.hostname in (None, "0.0.0.0", "::") else str(parts.hostname)
    return f"http://{f'[{host}]' if ':' in host else host}:{parts.port or _OLLAMA_PORT}{parts.path}"
