"""Small things that outlive a conversation: calibration, the chosen theme and model, an unsent draft."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import astuple
from typing import Any

from agent.accounting.calibration import Calibration
from agent.errors import SatchelError
from agent.paths import data_folder
from store.database import Database, open_database

_CALIBRATION = "calibration "


class Preferences:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def all(self) -> dict[str, Any]:
        rows = await self._database.rows("SELECT name, value FROM preference")
        return {name: json.loads(value) for name, value in rows}

    async def set(self, name: str, value: object) -> None:
        await self._database.rows(
            "INSERT OR REPLACE INTO preference VALUES (?, ?)", (name, json.dumps(value))
        )

    async def forget(self, name: str) -> None:
        await self._database.rows("DELETE FROM preference WHERE name = ?", (name,))

    async def calibrations(self) -> dict[str, Calibration]:
        stored = (await self.all()).items()
        return {
            name.removeprefix(_CALIBRATION): Calibration(*value)
            for name, value in stored
            if name.startswith(_CALIBRATION)
        }

    async def set_calibration(self, model: str, calibration: Calibration) -> None:
        await self.set(_CALIBRATION + model, astuple(calibration))


async def chosen_theme(on_wait: Callable[[str], None]) -> str | None:
    """For the first screen. A database that cannot be read is reported by whatever needs it next."""
    if (data_folder() / "satchel.db").exists():
        with suppress(SatchelError):
            async with open_database(on_wait) as database:
                return (await Preferences(database).all()).get("theme")
    return None
