import stat

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from cryptography.exceptions import InvalidTag

from amhate import AmhateError
from bot.store import tables
from bot.store.database import Store
from bot.store.opening import DATABASE_FILE, KEY_FILE
from bot.store.vault import Vault, new_key


def reopen(*args):
    with Store.open(*args) as store:
        return store.vault


def test_the_migrations_make_the_models(store):
    with store.engine.connect() as db:
        assert compare_metadata(MigrationContext.configure(db), tables.metadata) == []


def test_a_first_run_makes_files_that_only_their_owner_can_read(tmp_path):
    with Store.open(folder := tmp_path / "data"):
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in [folder, *folder.iterdir()]}
    assert modes.pop("data") == 0o700
    assert {KEY_FILE, DATABASE_FILE} <= modes.keys()
    assert set(modes.values()) == {0o600}


def test_a_missing_or_wrong_key_is_refused_and_never_replaced(tmp_path, url):
    sealed = reopen(tmp_path, url).seal("ቃል")
    key = (tmp_path / KEY_FILE).read_text()
    with pytest.raises(AmhateError, match="not the one"):
        reopen(tmp_path, url, new_key())
    (tmp_path / KEY_FILE).write_text("")
    with pytest.raises(AmhateError, match="32 bytes"):
        reopen(tmp_path, url)
    (tmp_path / KEY_FILE).unlink()
    with pytest.raises(AmhateError, match="key is missing"):
        reopen(tmp_path, url)
    assert reopen(tmp_path, url, key).open(sealed) == "ቃል"
    assert not (tmp_path / KEY_FILE).exists()


def test_a_database_from_a_newer_version_is_refused(tmp_path, url, store):
    with store.engine.begin() as db:
        db.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(AmhateError, match="newer amhate"):
        reopen(tmp_path, url)


@pytest.mark.parametrize("address", ["mysql://user:hunter2@host/db", "hunter2", "sqlite://"])
def test_a_bad_address_is_refused_without_being_repeated(tmp_path, address):
    with pytest.raises(AmhateError, match="must look like") as refusal:
        reopen(tmp_path, address)
    assert "hunter2" not in str(refusal.value)


def test_a_file_that_is_no_database_is_refused_and_kept(tmp_path):
    (tmp_path / DATABASE_FILE).write_text("notes " * 100)
    with pytest.raises(AmhateError, match="not a database"):
        reopen(tmp_path)
    assert (tmp_path / DATABASE_FILE).read_text() == "notes " * 100


def test_the_vault():
    vault, other = Vault(new_key()), Vault(new_key())
    assert vault.seal("ቃል") != vault.seal("ቃል")
    assert vault.open(vault.seal({"text": "ቃል\0\ud83d"})) == {"text": "ቃል\0?"}
    with pytest.raises(InvalidTag):
        other.open(vault.seal("ቃል"))
    assert len({vault.fingerprint(1, "ቃል"), vault.fingerprint(2, "ቃል"), other.fingerprint(1, "ቃል")}) == 3
