"""Third-party test data is not part of the project: it is read from a `shared` folder beside the checkout."""

from pathlib import Path

import pytest

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
needs_shared_data = pytest.mark.skipif(
    not DATA.is_dir(), reason="third-party data (../shared/data) is absent"
)
