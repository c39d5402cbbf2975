"""The statistics that SQLite lacks. Like its own, they pass over NULL."""

import sqlite3
import statistics
from collections.abc import Callable
from functools import partial

# Two columns come as y and x, as in PostgreSQL and Excel.
_FUNCTIONS: dict[str, tuple[int, Callable[..., float]]] = {
    "median": (1, statistics.median),
    "stddev stdev stddev_samp": (1, statistics.stdev),
    "stddev_pop": (1, statistics.pstdev),
    "variance var_samp": (1, statistics.variance),
    "corr correlation": (2, statistics.correlation),
    "slope regr_slope": (2, lambda y, x: statistics.linear_regression(x, y).slope),
    "intercept regr_intercept": (2, lambda y, x: statistics.linear_regression(x, y).intercept),
}


def add_statistics(connection: sqlite3.Connection) -> None:
    for names, (columns, function) in _FUNCTIONS.items():
        for name in names.split():
            connection.create_aggregate(name, columns, partial(_Aggregate, function))  # type: ignore[arg-type]


class _Aggregate:
    def __init__(self, function: Callable[..., float]) -> None:
        self._function = function
        self._rows: list[list[float]] = []

    def step(self, *values: float | str | None) -> None:
        """Raises on text that is no number, which avg() would take for zero."""
        numbers = [float(value) for value in values if value is not None and value != ""]
        if len(numbers) == len(values):
            self._rows.append(numbers)

    def finalize(self) -> float | None:
        try:
            return self._function(*zip(*self._rows, strict=True)) if self._rows else None
        except statistics.StatisticsError:  # too few rows, or a constant column
            return None
