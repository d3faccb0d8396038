import shutil

import pytest

from amhate import AmhateError
from bot.store.backup import back_up, restore
from bot.store.database import Store
from bot.store.opening import KEY_FILE
from bot.store.vault import new_key
from tests.support.rig import HATE, Rig

pytestmark = pytest.mark.parametrize("url", ["sqlite"], indirect=True)


@pytest.fixture
async def copy(rig, tmp_path):
    """Taken while the bot runs, with its last commit still in the write-ahead log."""
    await rig.command("/settings strict")
    await rig.say(HATE)
    back_up(tmp_path, None, copy := tmp_path / "copy.db")
    return copy


async def test_a_backup_is_restored_on_another_machine(rig, copy, tmp_path, judge):
    (new := tmp_path / "new").mkdir()
    shutil.copy(tmp_path / KEY_FILE, new)
    restore(new, None, None, copy)
    with Store.open(new) as store:
        await (restored := Rig(store, judge)).start()
        assert (await restored.cases(), restored.group.settings) == (await rig.cases(), rig.group.settings)
        await restored.core.close()
    assert copy.stat().st_mode & 0o777 == 0o600


def test_nothing_is_overwritten_and_a_restore_that_cannot_work_leaves_nothing(copy, tmp_path):
    new, junk = tmp_path / "new", tmp_path / "junk.db"
    junk.touch()
    for attempt, said in [
        (lambda: back_up(tmp_path, None, copy), "exists already"),
        (lambda: back_up(new, None, tmp_path / "other.db"), "no database"),
        (lambda: back_up(tmp_path, "postgresql://host/db", copy), "pg_dump"),
        (lambda: restore(tmp_path, None, None, copy), "Stop the bot"),
        (lambda: restore(new, None, None, copy), "key is missing"),
        (lambda: restore(new, None, new_key(), copy), "not the one"),
        (lambda: restore(new, None, None, junk), "no such table"),
    ]:
        with pytest.raises(AmhateError, match=said):
            attempt()
    assert list(new.iterdir()) == []
