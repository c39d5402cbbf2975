"""`satchel list`, apart from the other commands because it must start at once."""

from datetime import UTC, datetime

from agent.text.money import dollars, places_for
from store.conversations import Conversations
from store.database import open_database
from tui.figures import moment
from tui.output import out, out_json, table, tell


async def list_conversations(text: str, as_json: bool) -> None:
    async with open_database(tell) as database:
        listings = await Conversations(database).search(text)
    if as_json:
        out_json(
            [
                {
                    "id": each.id,
                    "title": each.title,
                    "created": _iso(each.created),
                    "updated": _iso(each.updated),
                    "turns": each.turns,
                    "cost": each.cost,
                }
                for each in listings
            ]
        )
    elif listings:
        places = places_for(each.cost for each in listings)
        rows = [
            [each.id, moment(each.updated), str(each.turns), dollars(each.cost, places), each.title]
            for each in listings
        ]
        out(table(["ID", "Updated", "Turns", "Cost", "Title"], rows, left=(0, 1, 4)))
    else:
        tell(
            "No conversation matches." if text else "There is no conversation yet. Start one with `satchel`."
        )


def _iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
