import os

import pytest
from hypothesis import settings

from tests.support.judge import ScriptedJudge

# The same examples on every run, however slow the machine.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_real_settings(monkeypatch):
    """A developer's own tokens and addresses never reach a test."""
    for name in list(os.environ):
        if name.startswith("AMHATE_") and ("__" in name or name == "AMHATE_DATA_DIR"):
            monkeypatch.delenv(name)


@pytest.fixture
def judge():
    return ScriptedJudge()
