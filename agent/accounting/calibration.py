"""Corrects a model's estimates from what it has billed."""

from dataclasses import dataclass

_MEMORY = 0.7  # each new bill keeps this much of the earlier ones' weight


@dataclass(frozen=True, slots=True)
class Calibration:
    """Sums rather than an average of ratios, so that the large requests, which matter, count for most."""

    estimated: float = 0.0
    billed: float = 0.0

    @property
    def scale(self) -> float:
        return min(max(self.billed / self.estimated, 0.5), 3.0) if self.estimated else 1.0

    def after(self, estimate: int, billed: int) -> "Calibration":
        """`estimate` is the figure that was shown, so it includes this calibration's scale."""
        return Calibration(self.estimated * _MEMORY + estimate / self.scale, self.billed * _MEMORY + billed)


def looks_truncated(estimate: int, billed: int, window: int) -> bool:
    """It filled the window, or is thriftier than any tokeniser: the server must have thrown text away."""
    return billed <= window < estimate or (billed < estimate * 0.55 and estimate - billed > 1_500)


def is_credible(estimate: int, billed: int) -> bool:
    return estimate * 0.55 <= billed <= estimate * 3
