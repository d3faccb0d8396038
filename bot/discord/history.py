"""How far each channel has been read, and the reading of what the gateway did not deliver."""

import asyncio
import logging
from dataclasses import dataclass, field, replace

import discord

from bot.core.events import Added, Chat, Cursor, Event
from bot.core.port import PermanentError, TransientError
from bot.discord import Json, rights
from bot.discord.backlog import Backlog
from bot.discord.client import Client
from bot.discord.edits import Edits
from bot.discord.members import old_message
from bot.discord.rest import PAGE, back_off, page_of

log = logging.getLogger(__name__)

# Few enough to leave most of Discord's 50 requests a second to deletions.
READERS = 3


@dataclass
class _Gap:
    guild: int
    after: int
    before: int | None = None
    """The first message since, that the gateway did deliver."""
    widened: bool = False
    """Whether more was missed since the last page was asked for."""
    failures: int = 0
    members: dict[str, Json] = field(default_factory=dict)


class History:
    """A channel's cursor never passes a gap: new messages are judged at once, but don't move it meanwhile.

    Each unbroken run of those has a cursor of its own, CHANNEL+FIRST, so that a restart doesn't take them again.
    """

    def __init__(self, client: Client, backlog: Backlog, edits: Edits, cursors: dict[str, int]) -> None:
        self._client, self._backlog, self._edits = client, backlog, edits
        self._positions = cursors
        self._runs: dict[int, dict[int, int]] = {}
        """For each channel, the first and last message of each run that was judged ahead of its cursor."""
        for key, last in cursors.items():
            channel, _, first = key.partition("+")
            if first:
                self._runs.setdefault(int(channel), {})[int(first)] = last
        self._gaps: dict[int, _Gap] = {}
        self._fetched: dict[int, int] = {}
        """Each channel's newest message read from the history, which the gateway may yet deliver too."""
        self._waiting: asyncio.Queue[int] = asyncio.Queue()

    def arrive(self, guild: discord.Guild, *, new: bool) -> Cursor | None:
        """Notes what was missed in a guild. For a new one that is nothing, and the cursor marks its start."""
        key, now = f"guild:{guild.id}", discord.utils.utcnow()
        if new or key not in self._positions:
            self._positions[key] = discord.utils.time_snowflake(now)
            return Cursor(key, self._positions[key])
        floor = max(self._positions[key], discord.utils.time_snowflake(now - self._client.reach))
        for channel in (*guild.channels, *guild.threads):
            if isinstance(channel, discord.abc.Messageable) and rights.can_read(channel):
                last, after = channel.last_message_id, max(floor, self._positions.get(str(channel.id), 0))
                # The field is optional, and only voice channels are often empty.
                if last > after if last else isinstance(channel, discord.TextChannel):
                    self._open(guild.id, channel.id, after)
                if after > floor:
                    self._edits.look_back(guild.id, channel.id, after)
        return None

    def deliver(self, guild: int, channel: int, message: int, event: Event) -> None:
        """Queues a new message. When the backlog is full, it is left to be read from the history."""
        if message <= self._fetched.get(channel, 0):
            return
        if self._backlog.is_full(guild):
            self._open(guild, channel, message - 1)
        elif gap := self._gaps.get(channel):
            first = gap.before = gap.before or message
            runs = self._runs.setdefault(channel, {})
            runs[first] = max(message, runs.get(first, 0))
            self._backlog.put(guild, replace(event, cursor=Cursor(f"{channel}+{first}", runs[first])))
        else:
            self._backlog.put(guild, self._marked(event, channel, message))

    async def read(self) -> None:
        """Closes gaps as they open, until cancelled."""
        await asyncio.gather(*(self._read_gaps() for _ in range(READERS)))

    def _open(self, guild: int, channel: int, after: int) -> None:
        if channel in self._gaps:
            self._gaps[channel].before = None
            self._gaps[channel].widened = True
        else:
            self._gaps[channel] = _Gap(guild, after)
            self._waiting.put_nowait(channel)

    def _marked(self, event: Event, channel: int, message: int) -> Event:
        key = str(channel)
        self._positions[key] = max(message, self._positions.get(key, 0))
        return replace(event, cursor=Cursor(key, self._positions[key]))

    async def _read_gaps(self) -> None:
        while channel := await self._waiting.get():
            gap = self._gaps[channel]
            try:
                await self._close(channel, gap)
            except TransientError as error:
                wait = back_off(error, gap.failures)
                gap.failures += 1
                asyncio.get_running_loop().call_later(wait, self._waiting.put_nowait, channel)
                continue
            except PermanentError as error:
                log.info("Can't catch up in channel %s: %s", channel, error)
            except Exception as error:
                log.error("Catching up in channel %s failed: %s", channel, type(error).__name__)
            del self._gaps[channel]
            if (runs := self._runs.pop(channel, None)) and (guild := self._client.get_guild(gap.guild)):
                # An event that changes nothing, to move the cursor past what was judged meanwhile.
                present = Added(group=Chat(guild.id, guild.name), place=None)
                self._backlog.put(guild.id, self._marked(present, channel, max(runs.values())))
                for first in runs:
                    self._backlog.put(guild.id, replace(present, cursor=Cursor(f"{channel}+{first}", 0)))

    async def _close(self, channel: int, gap: _Gap) -> None:
        while guild := self._client.get_guild(gap.guild):
            await self._backlog.room(guild.id)
            gap.widened, start = False, gap.after
            page = await page_of(self._client.http, channel, after=gap.after)
            for data in page:
                if (message := int(data["id"])) <= gap.after:
                    continue
                judged = any(first <= message <= last for first, last in self._runs.get(channel, {}).items())
                event = await old_message(self._client, guild, data, gap.members, edited=judged)
                if gap.before and message >= gap.before:
                    return
                if event and (not judged or data.get("edited_timestamp")):
                    self._backlog.put(guild.id, self._marked(event, channel, message))
                gap.after = self._fetched[channel] = message
            if (len(page) < PAGE or gap.after == start) and not gap.widened:
                return
