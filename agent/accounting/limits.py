"""Every size that follows from the model's window, so that a small model gets less of everything."""

from dataclasses import dataclass

ASSUMED_WINDOW = 128_000
MAX_QUESTION_CHARACTERS = 2_000_000
WORKER_HISTORY = 32_000  # the most that a research worker carries: more costs more than a recall would


@dataclass(frozen=True, slots=True)
class Limits:
    known_window: int | None = None
    chosen_ceiling: int | None = None
    largest_answer: int = 16_000
    most_images: int = 100  # in one request; none for a model that takes no images

    @property
    def window(self) -> int:
        return self.known_window or ASSUMED_WINDOW

    @property
    def answer(self) -> int:
        return min(self.largest_answer, self.window // 4)

    @property
    def ceiling(self) -> int:
        """The largest request. A twentieth of the window is left for the estimate's error."""
        sendable = self.window - self.answer - self.window // 20
        return min(sendable, self.chosen_ceiling or sendable)

    def budget(self, chosen: int) -> int:
        return min(chosen, self.ceiling // 2)

    @property
    def excerpt(self) -> int:
        return min(4_500, self.ceiling // 4)

    @property
    def excerpts_per_step(self) -> int:
        return min(12_000, self.ceiling * 2 // 5)

    @property
    def receipt(self) -> int:
        return max(80, min(200, self.ceiling // 40))

    @property
    def recall(self) -> int:
        return min(2_000, self.ceiling // 6)
