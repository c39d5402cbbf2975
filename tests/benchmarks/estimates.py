"""How far uncalibrated estimates are from the input tokens that providers billed."""

import json
import statistics
import zlib
from dataclasses import dataclass

from agent.importing.request import inspect_body
from tests.shared_data import DATA

APIS = ("anthropic", "openai-responses", "openai-chat")
SLACK = 3


@dataclass(frozen=True)
class Recording:
    repository: str
    body: dict
    billed: int

    @property
    def held_out(self):
        """A third of the repositories, chosen by name alone, took no part in fitting the constants."""
        return zlib.crc32(self.repository.encode()) % 3 == 0

    def error(self):
        return max(abs(inspect_body(self.body)[1].total - self.billed) - SLACK, 0) / self.billed


def recordings(api):
    with (DATA / "usage" / f"{api}.jsonl").open(encoding="utf-8") as lines:
        rows = [row for row in map(json.loads, lines) if not row.get("edited")]
    return [Recording(row["source"].partition("@")[0], row["request"], _billed(row["usage"])) for row in rows]


def _billed(usage):
    parts = ("prompt_tokens", "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    return sum(usage.get(part) or 0 for part in parts)


def median_and_p90(rows):
    errors = [row.error() for row in rows]
    return statistics.median(errors), statistics.quantiles(errors, n=10, method="inclusive")[-1]


def main():
    print("| API | Recordings | Repositories | Requests | Median error | 90th percentile |")
    print("|---|---|--:|--:|--:|--:|")
    for api in APIS:
        everything = recordings(api)
        for name, rows in {
            "held out": [row for row in everything if row.held_out],
            "all": everything,
            "all with tools": [row for row in everything if row.body.get("tools")],
        }.items():
            median, p90 = median_and_p90(rows)
            repositories = len({row.repository for row in rows})
            print(f"| {api} | {name} | {repositories} | {len(rows)} | {median:.1%} | {p90:.1%} |")


if __name__ == "__main__":
    main()
