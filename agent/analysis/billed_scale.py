"""A model's billed tokens over the estimate's, from one conversation's own requests."""

from collections import defaultdict

from agent.accounting.calibration import Calibration, is_credible
from agent.accounting.framing import framing_for
from agent.history.entries import Entry, RequestRecord, Setup
from agent.history.request import Usage


class BilledScale:
    """Takes a log's entries in order."""

    def __init__(self) -> None:
        self._setup = Setup("")
        self._sums: dict[str, Calibration] = defaultdict(Calibration)

    def note(self, entry: Entry) -> None:
        match entry:
            case Setup():
                self._setup = entry
            case RequestRecord(purpose="answer", usage=Usage(billed), estimate=shown, model=model) if (
                not shown.images
            ):
                if (fixed := shown.instructions + shown.schemas) and is_credible(shown.total, billed):
                    # The fixed part tells what calibration was in the figure that was shown.
                    estimated, sums = shown.total * self.fixed_part(model) / fixed, self._sums[model]
                    self._sums[model] = Calibration(sums.estimated + estimated, sums.billed + billed)

    def of(self, model: str) -> float:
        return self._sums[model].scale

    def fixed_part(self, model: str) -> int:
        """The instructions and schemas in force, unscaled."""
        framing = framing_for(model)
        return framing.instructions(self._setup.instructions) + framing.schemas(self._setup.tools)
