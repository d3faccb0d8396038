"""The gateway's events, on their way to the core."""

import asyncio
import logging
import time
from collections import OrderedDict
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import replace
from functools import partial

import discord

from bot.core.events import Added, Chat, Message, Place, Removed
from bot.core.port import Inbox, PlatformError
from bot.discord import Json, members, rights, texts, translate
from bot.discord.backlog import Backlog
from bot.discord.client import Client
from bot.discord.edits import Edits
from bot.discord.history import History
from bot.discord.interactions import Interactions
from bot.discord.rest import patiently

log = logging.getLogger(__name__)

REMEMBERED = 20_000
"""Messages whose text is remembered, as a hash, to tell an edit from a pin or a link preview."""
RECENT_SECONDS = 600
FIRST_MESSAGE_SECONDS = 1.0
DRAIN_SECONDS = 2
DIRECT = 0
"""Stands for a guild, in the backlog, for all private chats."""

Parser = Callable[[Json], object]


class Listener:
    """Takes messages as JSON, in place of the library: it is quicker, and no odd one drops a shard."""

    def __init__(
        self,
        client: Client,
        interactions: Interactions,
        inbox: Inbox,
        cursors: dict[str, int],
        groups: list[Chat],
    ) -> None:
        self._client, self._interactions, self._inbox = client, interactions, inbox
        self._groups = {group.id: group for group in groups}
        self._backlog = Backlog()
        self._edits = Edits(client, self._backlog)
        self._history = History(client, self._backlog, self._edits, cursors)
        self._seen: OrderedDict[int, int] = OrderedDict()
        self._tasks: set[asyncio.Task[None]] = set()
        self._listening = True

    async def run(self, connection: Coroutine[object, object, None]) -> None:
        """Feeds the core for as long as `connection` runs."""
        parsers = self._client.parsers
        handlers: dict[str, Parser] = {
            "MESSAGE_CREATE": self._message,
            "MESSAGE_UPDATE": self._edit,
            "INTERACTION_CREATE": lambda data: self.spawn(self._interactions.serve(data, self._inbox)),
            "READY": partial(self._ready, parsers["READY"]),
            "GUILD_CREATE": partial(self._guild_arrived, parsers["GUILD_CREATE"]),
            "GUILD_DELETE": partial(self._guild_left, parsers["GUILD_DELETE"]),
            "THREAD_CREATE": partial(self._thread_opened, parsers["THREAD_CREATE"]),
            "THREAD_UPDATE": partial(self._thread_changed, parsers["THREAD_UPDATE"]),
        }
        parsers.update({name: partial(self._guarded, name, handler) for name, handler in handlers.items()})
        connected = asyncio.create_task(connection)
        # Without any one of these the bot is deaf, so the end of one ends the session.
        workers = self._backlog.feed(self._inbox), self._history.read(), self._edits.read()
        vital = [connected, *map(self.spawn, workers)]
        try:
            for ended in (await asyncio.wait(vital, return_when=asyncio.FIRST_COMPLETED))[0]:
                ended.result()
        finally:
            connected.cancel()
            # What is not committed in this time is read from the history at the next start.
            self._listening = False
            try:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._backlog.emptied(), DRAIN_SECONDS)
            finally:
                for task in self._tasks:
                    task.cancel()
                await asyncio.gather(connected, *self._tasks, return_exceptions=True)

    def spawn(self, work: Coroutine[object, object, None]) -> asyncio.Task[None]:
        """Runs work that ends with the session. Its failure is logged."""
        task = asyncio.create_task(work, name=getattr(work, "__qualname__", None))
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            cause = error if isinstance(error, PlatformError) else type(error).__name__
            log.warning("%s failed: %s", task.get_name(), cause)

    def _guarded(self, name: str, handler: Parser, data: Json) -> None:
        try:
            if self._listening:
                handler(data)
        except Exception as error:
            log.error("Skipped a %s event: %s", name, type(error).__name__)

    def _guild(self, data: Json, key: str = "guild_id") -> discord.Guild | None:
        """None until its roles have come, without which an admin looks like any member. It is caught up then."""
        guild = self._client.get_guild(int(data.get(key) or 0))
        return guild if guild and not guild.unavailable else None

    def _ready(self, parse: Parser, data: Json) -> None:
        shard, _ = data.get("shard", [0, 1])
        parse(data)
        for group in self._groups.keys() - {int(guild["id"]) for guild in data["guilds"]}:
            if self._client.shard_of(group) == shard:
                self._backlog.put(group, Removed(group=self._groups.pop(group)))

    def _guild_arrived(self, parse: Parser, data: Json) -> None:
        parse(data)
        if not data.get("unavailable") and (guild := self._guild(data, "id")):
            cursor = self._history.arrive(guild, new=guild.id not in self._groups)
            group = self._groups[guild.id] = translate.chat(guild)
            channel = rights.greeting_channel(guild)
            self._backlog.put(
                guild.id, Added(group=group, place=Place(channel) if channel else None, cursor=cursor)
            )

    def _guild_left(self, parse: Parser, data: Json) -> None:
        parse(data)
        # An unavailable guild is an outage at Discord.
        if not data.get("unavailable") and (group := self._groups.pop(int(data["id"]), None)):
            self._backlog.put(group.id, Removed(group=group))

    def _message(self, data: Json) -> None:
        if not translate.is_spoken(data, self._client.own_id):
            return
        if not data.get("guild_id"):
            if not (data["author"].get("bot") or self._backlog.is_full(DIRECT)):
                self._backlog.put(DIRECT, translate.direct_command(data))
        elif guild := self._guild(data):
            message = translate.message(guild, data, time.time())
            self._remember(data, message)
            event = translate.typed_command(guild, data, message) or message
            self._history.deliver(guild.id, message.place.chat, message.id, event)

    def _edit(self, data: Json) -> None:
        guild = self._guild(data)
        if not (guild and "author" in data and translate.is_spoken(data, self._client.own_id)):
            return
        at, before = time.time(), self._seen.get(int(data["id"]))
        if before is None and at - (changed := translate.changed_at(data)) > RECENT_SECONDS:
            if _is_decoration(data):
                return
            # Such as an unpinning. The words are old, and nobody is to be muted for them now.
            at = changed
        message = translate.message(guild, data, at, edited=True)
        self._remember(data, message)
        if self._seen.get(message.id) == before:
            return
        if self._backlog.is_full(guild.id):
            self._edits.put_off(guild.id, data)
        else:
            self._backlog.put(guild.id, message)

    def _remember(self, data: Json, message: Message) -> None:
        self._seen[message.id] = hash((data.get("content"), message.texts))
        if len(self._seen) > REMEMBERED:
            self._seen.popitem(last=False)

    def _thread_opened(self, parse: Parser, data: Json) -> None:
        parse(data)
        if data.get("newly_created"):
            self.spawn(self._title(data, int(data["id"]), time.time()))

    def _thread_changed(self, parse: Parser, data: Json) -> None:
        guild, thread = self._guild(data), int(data["id"])
        known = guild.get_thread(thread) if guild else None
        renamed = data["name"] not in (translate.BLANK_TITLE, known and known.name)
        parse(data)
        if renamed:
            # Each renaming is a new act. An unknown thread has more likely just left the archive, with its old title.
            act = discord.utils.time_snowflake(discord.utils.utcnow()) if known else thread
            self.spawn(self._title(data, -act, translate.made_at(act)))

    async def _title(self, thread: Json, identifier: int, at: float) -> None:
        guild = self._guild(thread)
        if guild is None:
            return
        if translate.is_post(guild, identifier):
            # A forum post's first message follows at once, and is judged with the title.
            await asyncio.sleep(FIRST_MESSAGE_SECONDS)
            if identifier in self._seen:
                return
        owner = await patiently(lambda: members.look_up(self._client, guild.id, thread["owner_id"]))
        data = {"id": thread["id"], "channel_id": thread["id"], "author": owner["user"], "member": owner}
        title = translate.message(guild, data, at, edited=True)
        self._backlog.put(guild.id, replace(title, id=identifier))


def _is_decoration(data: Json) -> bool:
    """Whether an update to an old message is a pin, a link preview or a new thread."""
    previewed = any(texts.is_preview(embed, data) for embed in data.get("embeds", ()))
    return bool(previewed or data.get("pinned") or data.get("thread"))
