"""Where Satchel keeps things. `SATCHEL_HOME` moves them all into one folder."""

import os
from pathlib import Path

import platformdirs


def _home() -> Path | None:
    home = os.environ.get("SATCHEL_HOME")
    return Path(home).expanduser() if home else None


def config_folder() -> Path:
    return _home() or platformdirs.user_config_path("satchel")


def data_folder() -> Path:
    return _home() or platformdirs.user_data_path("satchel")


def cache_folder() -> Path:
    """For what can be made again: model weights and document indexes."""
    home = _home()
    return home / "cache" if home else platformdirs.user_cache_path("satchel")
