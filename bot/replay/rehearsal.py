"""The real moderator, on a store that is thrown away and a platform that isn't there."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import cast

from sqlalchemy import Connection, update

from amhate.batching import Batcher, Judge
from bot.core.app import Core
from bot.core.policy import Decision
from bot.core.port import Port
from bot.core.settings import Settings
from bot.replay.sources import Entry
from bot.store.database import Store
from bot.store.groups import Group
from bot.store.tables import cases

BATCH = 2000


class _Nowhere:
    """All that the moderator asks of a port while the outbox isn't running."""

    name = "replay"

    def owns(self, group: int) -> bool:
        return True


async def rehearse(
    store: Store,
    judge: Judge,
    settings: Settings,
    entries: Iterable[Entry],
    show: Callable[[Entry, Decision], None],
) -> Group | None:
    """Shows each message's decision in order. Gives the group that they were in, if there were any."""
    entries, now = iter(entries), 0.0
    # The clock follows the chat, so that nothing is treated as a stale backlog.
    core = Core(store, Batcher(judge), defaults=settings, clock=lambda: now)
    try:
        inbox = await core.attach(cast(Port, _Nowhere()))
        while batch := list(islice(entries, BATCH)):
            now = min(entry.message.sent_at for entry in batch)
            decisions = await inbox.moderate([entry.message for entry in batch])
            for entry, decision in zip(batch, decisions, strict=True):
                show(entry, decision)
        await store.write(_suppose_done)
        return next(iter(core.groups.served()), None)
    finally:
        await core.close()


def _suppose_done(db: Connection) -> None:
    """The digest counts what was carried out."""
    for step in cases.c.removal, cases.c.mute:
        db.execute(update(cases).where(step == "pending").values({step: "done"}))
