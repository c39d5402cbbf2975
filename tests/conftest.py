import gc
import ipaddress
import os
import socket

import pytest
from hypothesis import HealthCheck, settings

from tests.fakes.catalogues import FakeCatalogues
from tests.fakes.server import FakeServer
from tests.fakes.web import FakeInternet, FakeWeb

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_SERVICES = (
    *("SATCHEL_", "ANTHROPIC_", "OPENAI_", "OLLAMA_", "GEMINI_", "OPENROUTER_", "GROQ_", "MISTRAL_"),
    *("DEEPSEEK_", "LMSTUDIO_", "BRAVE_", "TAVILY_", "FIRECRAWL_", "OPENALEX_"),
)


def pytest_configure():
    gc.set_threshold(50_000, 20, 100)  # as the product does


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session")
def closed_port():
    """An address that refuses connections, for the catalogues that a test does not fake."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True)
def own_home(request, tmp_path, monkeypatch, closed_port):
    """No test sees the keys, settings or conversations of whoever runs it."""
    for name in list(os.environ):
        if name.startswith(_SERVICES) or name == "NO_COLOR" or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SATCHEL_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.setenv("SATCHEL_MATCH", "words")
    if not request.node.get_closest_marker("real_model"):
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    for catalogue in ("OPENALEX", "CROSSREF", "EUROPEPMC", "ARXIV"):
        monkeypatch.setenv(f"SATCHEL_{catalogue}_URL", closed_port)
    monkeypatch.setattr("agent.tools.fetch.download.SECONDS_APART", 0)
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def loopback_only(request, monkeypatch):
    if request.node.get_closest_marker("real_model"):
        return
    resolve, connect = socket.getaddrinfo, socket.socket.connect

    def checked_resolve(host, *arguments, **options):
        name = host.decode() if isinstance(host, bytes) else host
        if name not in (None, "localhost"):
            try:
                ipaddress.ip_address(name)
            except ValueError:
                pytest.fail(f"a test tried to look up {name}")
        return resolve(host, *arguments, **options)

    def checked_connect(self, address):
        is_ip = self.family in (socket.AF_INET, socket.AF_INET6)
        if is_ip and address[0] != "localhost" and not ipaddress.ip_address(address[0]).is_loopback:
            pytest.fail(f"a test tried to reach {address[0]}")
        return connect(self, address)

    monkeypatch.setattr(socket, "getaddrinfo", checked_resolve)
    monkeypatch.setattr(socket.socket, "connect", checked_connect)


@pytest.fixture
def server(own_home, monkeypatch):
    """A fake of all three model APIs, which the hosted models' variables point at."""
    with FakeServer() as fake:
        for name, value in fake.env().items():
            monkeypatch.setenv(name, value)
        yield fake


@pytest.fixture
def web():
    with FakeWeb() as fake:
        yield fake


@pytest.fixture
def catalogues(own_home, web, monkeypatch):
    """Every request ends up at `web`, where these answer for the catalogues' hosts."""
    FakeInternet(web, monkeypatch)
    return FakeCatalogues(web, monkeypatch)
