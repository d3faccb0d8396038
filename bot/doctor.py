"""`amhate-bot doctor`: checks the set-up, and says how to mend what is wrong."""

import asyncio
from collections.abc import Iterator

from sqlalchemy import func, select

from amhate.errors import AmhateError
from bot import process
from bot.config import Config, PlatformConfig
from bot.core.events import Chat
from bot.core.port import Finding, PlatformError
from bot.store import groups, tables
from bot.store.groups import Group


def examine(config: Config) -> Iterator[Finding]:
    yield _model(config)
    known: list[Group] = []
    try:
        findings, known = _database(config)
        yield from findings
    except AmhateError as error:
        yield Finding("database", False, str(error))
    try:
        process.require_token(config)
    except AmhateError as error:
        yield Finding("tokens", False, str(error))
    for name, section in config.platforms.items():
        chats = [Chat(group.chat_id, group.title) for group in known if group.platform == name]
        yield from asyncio.run(_platform(name, section, chats))


def _database(config: Config) -> tuple[list[Finding], list[Group]]:
    if path := process.missing_database(config):
        return [Finding("database", True, f"There is none yet. The first run makes {path.absolute()}.")], []
    with process.open_store(config) as store, store.engine.connect() as db:
        known = groups.load_all(db, store.vault, tables.groups.c.left_at.is_(None))
        waiting = db.scalar(select(func.count()).select_from(tables.outbox))
        heard = set(db.scalars(select(tables.admins.c.group_id).filter_by(gets_cards=True)))
    log_chats = {group.log_chat_id for group in known}
    advice = "Nobody gets its cards, so cases wait in /queue. An admin can send /log there."
    return [
        Finding("database", True, f"The key fits. Groups: {len(known)}. Jobs in the outbox: {waiting}."),
        *(
            Finding(f"{group.platform} group {group.chat_id}", True, advice)
            for group in known
            if group.log_chat_id is None and group.id not in heard and group.chat_id not in log_chats
        ),
    ], known


def _model(config: Config) -> Finding:
    try:
        (verdict,) = process.load_judge(config.classifier).classify(["ሰላም ነው? እንዴት አደራችሁ?"])
    except AmhateError as error:
        return Finding("model", False, str(error))
    except OSError:
        return Finding(
            "model", False, "classifier.url doesn't answer. Start `amhate serve` there, or unset it."
        )
    return Finding("model", True, f"It loads, and calls a greeting {verdict.label}.")


async def _platform(name: str, section: PlatformConfig, chats: list[Chat]) -> list[Finding]:
    try:
        async with (adapter := process.make_adapter(name, section)):
            return await adapter.doctor(chats)
    except AmhateError as error:
        return [Finding(name, False, str(error))]
    except PlatformError as error:
        return [
            Finding(
                name, False, f"Can't reach it ({error}). Check the network, and {name}.api_url if it is set."
            )
        ]
    return []
