"""A database written at each schema version opens whole in this one.

For a new version, write its dump with `python -m tests.bot.store.test_released`. Never change an old one.
"""

import asyncio
import sqlite3
import tempfile
from contextlib import closing
from importlib.resources import files
from pathlib import Path

import pytest

from bot.core.events import Cursor, Sender
from bot.core.outgoing import Attachment, Button, bold, compose
from bot.core.port import Posted
from bot.store import groups, tables
from bot.store.database import Store
from bot.store.opening import DATABASE_FILE
from tests.support.judge import ScriptedJudge
from tests.support.rig import ADMIN, DOUBTFUL, EXTREME, GROUP, HATE, MEMBER, Rig, rigged

DUMPS = Path(__file__).with_name("released")
VERSIONS = sorted(
    path.name[:4] for path in files("migrations").joinpath("versions").iterdir() if path.name[0].isdigit()
)
TEST_KEY = "A" * 43 + "="
DIGEST = compose(bold("ሳምንት"), attachment=Attachment("week.png", b"\x89PNG", picture=True))


async def write_dump():
    with tempfile.TemporaryDirectory() as folder, Store.open(Path(folder), key=TEST_KEY) as store:
        async with rigged(store, ScriptedJudge()) as rig:
            for line in ("/settings strict", "/settings racist flag 0.4", "/watch ሰላቢ", "/trust 77"):
                await rig.command(line)
            await rig.say(DOUBTFUL)
            await rig.press("Not hate")
            await rig.say(EXTREME, album="a")
            await rig.command("/appeal", MEMBER)
            await rig.core.offer_watch(rig.group, "አዲስ ቃል", "Watch")
            await rig.restart()
            await rig.inbox.handle([rig.message(HATE, Sender(9), cursor=Cursor("poll", 2**40))])
            await rig.core.post(rig.group, DIGEST, once="week 1")
        with closing(sqlite3.connect(Path(folder, DATABASE_FILE))) as db:
            (DUMPS / f"{VERSIONS[-1]}.sql").write_text("\n".join(db.iterdump()) + "\n", "utf-8")


@pytest.mark.parametrize("version", VERSIONS)
async def test_everything_is_found(version, tmp_path, judge):
    with closing(sqlite3.connect(tmp_path / DATABASE_FILE)) as db:
        db.executescript((DUMPS / f"{version}.sql").read_text("utf-8"))
    with Store.open(tmp_path, key=TEST_KEY) as store:
        await (rig := Rig(store, judge)).start()
        settings = rig.group.settings
        assert (rig.group.title, settings.preset, settings.watch) == (GROUP.title, "strict", ("ሰላቢ",))
        assert (settings.thresholds, settings.trusted_members) == ({"racist": {"flag": 0.4}}, {77})
        cleared, appealed, _ = await rig.cases()
        assert (cleared.status, cleared.evidence.decider, cleared.evidence.text) == (
            "overturned",
            "Almaz",
            DOUBTFUL,
        )
        assert (appealed.evidence.name, appealed.mute, bool(appealed.appealed_at)) == ("Kebede", "done", True)
        assert (await rig.strikes(), await rig.counted(), await rig.inbox.cursors()) == (
            1,
            3,
            {"poll": 2**40},
        )
        assert len(await rig.rows(tables.audit)) == 8
        assert await rig.store.read(groups.has_said, rig.group.id, "week 1")

        await rig.say(DOUBTFUL, id=50)
        assert (len(await rig.cases()), rig.deleted) == (3, [3])
        assert DIGEST in rig.port.shown.values()
        for data in ("offer:1:1", "case:1:clear:2:0"):
            await rig.push(Posted(ADMIN.id, 99), Button("", data))
        assert (rig.group.settings.watch[-1], await rig.strikes()) == ("አዲስ ቃል", 0)
        await rig.core.close()


if __name__ == "__main__":
    asyncio.run(write_dump())
