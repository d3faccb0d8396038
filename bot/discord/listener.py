"""The gateway's events, on their way to the core."""

import asyncio
import logging
import time
from collections import OrderedDict
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial

import discord

from bot.core.events import Added, Chat, Event, Message, Place, Removed
from bot.core.port import Inbox, PermanentError, PlatformError
from bot.discord import Json, rights, texts, translate
from bot.discord.backlog import Backlog
from bot.discord.client import Client
from bot.discord.history import History
from bot.discord.interactions import Interactions
from bot.discord.rest import MEMBER, call

log = logging.getLogger(__name__)

REMEMBERED = 20_000
"""Messages whose text is remembered, as a hash, to tell an edit from a pin or a link preview."""
RECENT_SECONDS = 600
FIRST_MESSAGE_SECONDS = 1.0
DRAIN_SECONDS = 2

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
        self._history = History(client, self._backlog, cursors, self._old_message)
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
        vital = [connected, self.spawn(self._backlog.feed(self._inbox)), self.spawn(self._history.read())]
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
        return self._client.get_guild(int(data[key]))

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

    def _is_spoken(self, data: Json) -> bool:
        """Whether someone other than this bot wrote the message."""
        return data.get("type", 0) in translate.SPOKEN and int(data["author"]["id"]) != self._client.own_id

    def _message(self, data: Json) -> None:
        if not self._is_spoken(data):
            return
        if not data.get("guild_id"):
            if not (data["author"].get("bot") or self._backlog.full):
                self._backlog.put(0, translate.direct_command(data))
        elif guild := self._guild(data):
            message = translate.message(guild, data, time.time())
            self._remember(data, message)
            event = translate.typed_command(guild, data, message) or message
            self._history.deliver(guild.id, message.place.chat, message.id, event)

    def _edit(self, data: Json) -> None:
        if (
            "author" in data
            and data.get("guild_id")
            and self._is_spoken(data)
            and (guild := self._guild(data))
        ):
            message = translate.message(guild, data, time.time(), edited=True)
            before = self._seen.get(message.id)
            if before is not None or not _is_decoration(data):
                self._remember(data, message)
                if self._seen.get(message.id) != before:
                    self._backlog.put(guild.id, message)

    def _remember(self, data: Json, message: Message) -> None:
        self._seen[message.id] = hash((data.get("content"), message.texts))
        if len(self._seen) > REMEMBERED:
            self._seen.popitem(last=False)

    async def _old_message(self, guild: discord.Guild, data: Json, members: dict[str, Json]) -> Event | None:
        """The history doesn't give a sender's roles. A command in it is too old to answer."""
        if not self._is_spoken(data):
            return None
        user = data["author"]
        if user["id"] not in members and not (user.get("bot") or "member" in data):
            members[user["id"]] = await self._member(guild, user["id"])
        return translate.pointed_at(guild, {"member": members.get(user["id"]), **data})

    async def _member(self, guild: discord.Guild, user: str) -> Json:
        try:
            member: Json = await call(self._client.http, "GET", MEMBER, guild_id=guild.id, user_id=user)
        except PermanentError:
            return {"roles": [], "user": {"id": user}}
        return member

    def _thread_opened(self, parse: Parser, data: Json) -> None:
        parse(data)
        if data.get("newly_created"):
            self.spawn(self._title(data, int(data["id"])))

    def _thread_changed(self, parse: Parser, data: Json) -> None:
        guild, thread = self._guild(data), int(data["id"])
        known = guild.get_thread(thread) if guild else None
        renamed = data["name"] not in (translate.BLANK_TITLE, known and known.name)
        parse(data)
        if renamed:
            # Each renaming is a new act. An unknown thread has more likely just left the archive.
            act = discord.utils.time_snowflake(discord.utils.utcnow()) if known else thread
            self.spawn(self._title(data, -act))

    async def _title(self, thread: Json, identifier: int) -> None:
        guild = self._guild(thread)
        if guild is None:
            return
        if translate.is_post(guild, identifier):
            # A forum post's first message follows at once, and is judged with the title.
            await asyncio.sleep(FIRST_MESSAGE_SECONDS)
            if identifier in self._seen:
                return
        owner = await self._member(guild, thread["owner_id"])
        data = {"id": thread["id"], "channel_id": thread["id"], "author": owner["user"], "member": owner}
        title = translate.message(guild, data, time.time(), edited=True)
        self._backlog.put(guild.id, replace(title, id=identifier))


def _is_decoration(data: Json) -> bool:
    """Whether an update to a message that isn't remembered is a pin, a link preview or a new thread."""
    edited = data.get("edited_timestamp")
    if edited and time.time() - datetime.fromisoformat(edited).timestamp() < RECENT_SECONDS:
        return False
    previewed = any(texts.is_preview(embed, data) for embed in data.get("embeds", ()))
    return bool(previewed or data.get("pinned") or data.get("thread"))
