from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"

# The slow statistical suite runs only by name: pytest tests/verification
collect_ignore = ["verification"]


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and reference answers that may lie beside the checkout."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the real data sets in ../shared")
    return SHARED
