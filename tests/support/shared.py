"""The public data, which lies beside the checkout and is no part of it."""

from pathlib import Path

import pytest

DATA = Path(__file__).parents[3] / "shared/data"
needs_data = pytest.mark.skipif(not DATA.exists(), reason="needs the public sources in ../shared/data")
