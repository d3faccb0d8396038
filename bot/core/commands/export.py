"""/export: a group's cases as CSV files that Excel opens rightly."""

import csv
import io
from collections.abc import AsyncIterator
from datetime import datetime

from sqlalchemy import Connection, select

from bot.core import words
from bot.core.call import Call
from bot.core.outgoing import MAX_FILE_BYTES, Attachment, Outgoing, compose
from bot.store import groups, tables
from bot.store.groups import Group
from bot.store.vault import Vault

_PLAIN = ("category", "source", "action", "status", "removal", "mute", "ban")
HEADER = ("case", "time", "sender_id", "sender", "text", "score", *_PLAIN, "appealed", "decided_by", "link")
# Excel holds 32,767 characters in a cell, and a row of that size must still fit in the file.
_CELL_CHARACTERS = 32_000
_FILE_BYTES = MAX_FILE_BYTES - 200_000
_FORMULA_STARTS = tuple("=+-@＝＋－＠")
_NOTHING = {"name": "", "text": "", "link": ""}


def cell(text: str) -> str:
    """Members' text, which a spreadsheet must not run."""
    text = text[:_CELL_CHARACTERS].replace("\0", "")
    return (
        "'" + text
        if text.lstrip().startswith(_FORMULA_STARTS) or text.startswith(("\t", "\r", "\n"))
        else text
    )


def _id(value: int | None) -> str:
    # Excel would round a long bare number.
    return f"id{value}" if value else ""


def _part(db: Connection, vault: Vault, group: Group, after: int) -> tuple[bytes, int | None]:
    """One file's worth of cases, and the case to go on after if there are more."""
    c, zone, content = tables.cases.c, group.settings.zone, io.BytesIO()
    first = (c.id, c.created_at, c.sender_id, c.sealed, c.score, c.appealed_at, c.decided_by)
    query = select(*first, *(c[name] for name in _PLAIN)).where(c.group_id == group.id, c.id > after)
    # The byte-order mark is how Excel knows that the file is UTF-8.
    with io.TextIOWrapper(content, "utf-8-sig", newline="", write_through=True) as stream:
        # All quoted, so that an Excel that splits at semicolons doesn't start a cell inside someone's text.
        writer = csv.writer(stream, quoting=csv.QUOTE_ALL)
        writer.writerow(HEADER)
        with db.execute(query.order_by(c.id).execution_options(yield_per=2000)) as rows:
            for case, at, sender, sealed, score, appealed, decider, *plain in rows:
                if content.tell() > _FILE_BYTES:
                    return content.getvalue(), after
                kept = vault.open(sealed) if sealed else _NOTHING
                time = datetime.fromtimestamp(at, zone).isoformat(" ", "seconds")[:19]
                start = (case, time, _id(sender), cell(kept["name"]), cell(kept["text"]), f"{score:.3f}")
                writer.writerow((*start, *plain, "yes" if appealed else "", _id(decider), kept["link"]))
                after = case
        return content.getvalue(), None


async def export(call: Call) -> None:
    desk, group, t = call.desk, call.group, call.t

    async def files() -> AsyncIterator[Outgoing]:
        await desk.store.write(groups.record, group.id, desk.clock(), call.sender.id, "export")
        after: int | None = 0
        part = 0
        while after is not None:
            content, after = await desk.store.read(_part, desk.vault, group, after)
            part += 1
            suffix = f"-{part}" if part > 1 or after else ""
            yield compose(
                t(
                    "The cases of {group}. This file can put people in danger: don't pass it on.",
                    group=words.title(group),
                ),
                attachment=Attachment(f"cases-{group.day(desk.clock())}{suffix}.csv", content),
            )

    await call.confide(files())
