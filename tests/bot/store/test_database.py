import asyncio
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import event, insert, select
from sqlalchemy.exc import IntegrityError

from bot.core.events import Chat, Migrated, Sender
from bot.store import opening, tables
from bot.store.database import Store
from tests.support.rig import DOUBTFUL, EXTREME, GROUP, HATE, MEMBER, OTHER, Rig
from tests.support.waiting import until


def put(db, key):
    db.execute(insert(tables.cursors), {"platform": "test", "key": key, "position": 2**62})
    return key


def keys(db):
    return sorted(db.scalars(select(tables.cursors.c.key)))


async def test_writes_that_arrive_together_share_a_commit(store):
    commits = []
    event.listen(store.engine, "commit", commits.append)
    assert await asyncio.gather(*(store.write(put, key) for key in "abc")) == list("abc")
    assert len(commits) == 1


async def test_a_write_that_fails_is_undone_whole_and_alone(store):
    def twice(db):
        put(db, "x")
        put(db, "x")

    results = await asyncio.gather(
        store.write(put, "a"), store.write(twice), store.write(put, "b"), return_exceptions=True
    )
    assert isinstance(results[1], IntegrityError)
    assert await store.read(keys) == ["a", "b"]


async def test_a_locked_database_is_waited_for(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "BUSY_SECONDS", 0.01)
    with Store.open(tmp_path) as store, closing(sqlite3.connect(tmp_path / opening.DATABASE_FILE)) as other:
        other.execute("BEGIN IMMEDIATE")
        writing = asyncio.create_task(store.write(put, "a"))
        assert "locked" in await until(lambda: store.outage)
        other.rollback()
        assert (await writing, store.outage, await store.read(keys)) == ("a", None, ["a"])


async def test_a_full_database_is_waited_for(tmp_path):
    pages = 1

    def big(db):
        db.exec_driver_sql(f"PRAGMA max_page_count = {pages}")
        put(db, "a" * 100_000)

    with Store.open(tmp_path) as store:
        writing = asyncio.create_task(store.write(big))
        assert "full" in await until(lambda: store.outage)
        pages = 10_000
        await writing
        assert len(await store.read(keys)) == 1


@pytest.mark.parametrize("url", ["postgresql"], indirect=True)
async def test_a_connection_that_is_cut_mid_write_is_made_again(store):
    tries = []

    def cut_once(db):
        tries.append(put(db, "a"))
        if len(tries) == 1:
            db.exec_driver_sql("SELECT pg_terminate_backend(pg_backend_pid())")

    await store.write(cut_once)
    assert (len(tries), await store.read(keys)) == (2, ["a"])


@pytest.mark.parametrize("url", ["postgresql"], indirect=True)
async def test_a_database_that_has_gone_read_only_costs_no_message(rig):
    with rig.store.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as operator:
        alter = f"ALTER DATABASE {rig.store.engine.url.database} SET default_transaction_read_only ="
        operator.exec_driver_sql(f"{alter} on")
        operator.detach()
        rig.store.engine.dispose()
        handling = asyncio.create_task(rig.say(HATE))
        assert "read-only" in await until(lambda: rig.store.outage)
        operator.exec_driver_sql(f"{alter} off")
    message = await handling
    assert rig.deleted == [message.id]


async def test_every_query_of_a_groups_life(rig):
    await rig.handle(rig.message("ሰላም"), rig.message(EXTREME, album="a"), rig.message("", album="a"))
    await rig.command("/appeal", MEMBER, group=None)
    await rig.press("Restore")
    await rig.say(EXTREME)
    await rig.handle(*(rig.message(f"{DOUBTFUL} {each}", Sender(each)) for each in range(1, 21)))
    assert (rig.deleted, await rig.strikes(), rig.port.made("unmute")) == ([2, 3], 0, [(GROUP.id, MEMBER.id)])
    assert "New cases: 20" in rig.seen()[-1]
    assert "Messages checked: 24\nCases: 21" in await rig.command("/stats", group=None)
    assert "Open cases: 20" in await rig.command("/queue", group=None)
    assert EXTREME in await rig.command(f"/history {MEMBER.id}", group=None)
    await rig.command("/export", group=None)
    assert [*rig.port.shown.values()][-1].attachment.content.count(b"\r\n") == 22


async def test_what_came_under_a_new_id_before_the_news_joins_the_group(rig):
    await rig.command("/settings strict")
    await rig.say(HATE)
    await rig.say(HATE + " 2", group=(new := Chat(OTHER.id, GROUP.title)))
    await rig.handle(*[Migrated(old=GROUP.id, new=new.id)] * 2)
    await rig.restart()
    assert [(group.chat_id, group.settings.preset) for group in rig.core.groups.served()] == [
        (new.id, "strict")
    ]
    assert (await rig.strikes(), await rig.counted()) == (2, 2)


async def test_an_appeal_taken_by_one_process_is_carded_once_by_the_groups_own(rig, tmp_path, url, judge):
    with Store.open(tmp_path, url) as second:
        other = Rig(second, judge)
        other.port.foreign = {GROUP.id}
        await other.start()
        await rig.say(HATE)
        await asyncio.gather(
            *(each.command("/start appeal_1", MEMBER, group=None) for each in (other, other))
        )
        await other.core.close()
    await rig.wait(0)
    assert (other.seen(), len(rig.seen()), len(rig.deleted)) == ([], 2, 1)


@pytest.mark.parametrize("url", ["sqlite"], indirect=True)
async def test_no_everyday_query_scans_or_sorts_a_groups_cases(rig):
    statements = {}

    @event.listens_for(rig.store.engine, "before_cursor_execute")
    def note(db, cursor, statement, values, *_):
        if "FROM cases" in statement and not statement.startswith("EXPLAIN"):
            statements[statement] = values

    await rig.say(EXTREME, album="a")
    await rig.command("/appeal", MEMBER)
    for line in ("/queue", "/stats", "/export", f"/history {MEMBER.id}", "/forget"):
        await rig.command(line)
    await rig.core.keep_house()
    with rig.store.engine.connect() as db:
        for statement, values in statements.items():
            plan = " ".join(row[3] for row in db.exec_driver_sql(f"EXPLAIN QUERY PLAN {statement}", values))
            about_one_sender = "cases.sender_id = " in statement
            assert "SCAN cases" not in plan, statement
            assert "AND sender_id=" in plan if about_one_sender else "TEMP B-TREE" not in plan, (
                statement,
                plan,
            )
            assert "(group_id=?)" not in plan, (statement, plan)
