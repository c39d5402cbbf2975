"""What each service makes of an image: the size that it shrinks it to, and the tokens that it bills."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from math import ceil, sqrt

LONGEST_SIDE = 2_000  # pixels: what Anthropic takes in a request with many images, so no image is longer


@dataclass(frozen=True, slots=True)
class ImageRule:
    bill: Callable[[int, int], float]
    side: int = LONGEST_SIDE
    patch: int = 32  # pixels
    most_patches: int = 2_500
    most_images: int = 100  # in one request

    def fitted(self, width: int, height: int) -> tuple[int, int]:
        scale = min(
            1, self.side / max(width, height), self.patch * sqrt(self.most_patches / (width * height))
        )
        while True:
            size = max(int(width * scale), 1), max(int(height * scale), 1)
            if _patches(*size, self.patch) <= self.most_patches:
                return size
            scale *= 0.995

    def tokens(self, width: int, height: int) -> int:
        return ceil(self.bill(*self.fitted(width, height)))


def _patches(width: int, height: int, patch: int) -> int:
    return ceil(width / patch) * ceil(height / patch)


def _tiles(width: int, height: int) -> int:
    scale = min(1, 768 / min(width, height))
    return _patches(int(width * scale), int(height * scale), 512)


def _claude(width: int, height: int) -> int:
    return _patches(width, height, 28) + 3


# The first pattern to match a model decides. The last is a guess, as for the common open models.
_RULES = (
    (r"^groq:", ImageRule(lambda w, h: 2_048, most_images=3)),
    (r"claude-(3|[a-z]+-4(?![-.][7-9]\b))", ImageRule(_claude, 1_568, 28, 1_565)),
    (r"claude", ImageRule(_claude, patch=28, most_patches=4_781)),
    (r"gpt-4o-mini", ImageRule(lambda w, h: 2_833 + 5_667 * _tiles(w, h))),
    (r"gpt-4|gpt-5(?!\.[2-9])|\bo\d", ImageRule(lambda w, h: 85 + 170 * _tiles(w, h))),
    (r"gpt-", ImageRule(lambda w, h: 1.2 * _patches(w, h, 32))),
    (r"gemini", ImageRule(lambda w, h: 1_120, patch=28, most_patches=4_781)),
    (r"stral", ImageRule(lambda w, h: w * h / 784, 1_540, 28, 3_025, most_images=8)),
    (r"", ImageRule(lambda w, h: _patches(w, h, 28), 1_568, 28, 3_025)),
)


def image_rule(model: str) -> ImageRule:
    return next(rule for pattern, rule in _RULES if re.search(pattern, model.lower()))
