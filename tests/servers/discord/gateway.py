"""The WebSocket side: sessions, shards, heartbeats and resuming."""

import asyncio
import json
import time
from collections import deque
from dataclasses import dataclass, field

from aiohttp import WSMsgType, web

from tests.servers.discord.guilds import snowflake

MESSAGE_CONTENT = 1 << 15
REPLAYABLE = 10_000


@dataclass(eq=False)
class Session:
    shard: list[int]
    intents: int
    id: str = field(default_factory=lambda: str(snowflake()))
    sequence: int = 0
    acknowledged: int = 0
    """The last event that a heartbeat said was received."""
    frames: deque = field(default_factory=lambda: deque(maxlen=REPLAYABLE))
    link: "Link | None" = None

    def covers(self, guild):
        return ((guild.id if guild else 0) >> 22) % self.shard[1] == self.shard[0]

    def dispatch(self, event, data):
        self.sequence += 1
        frame = json.dumps({"op": 0, "t": event, "s": self.sequence, "d": data})
        self.frames.append((self.sequence, frame))
        if self.link:
            self.link.outgoing.put_nowait(frame)


class Link:
    """One connection. Frames are queued, so that tests can act without awaiting."""

    def __init__(self, socket, transport):
        self.socket, self.transport = socket, transport
        self.outgoing = asyncio.Queue()
        self.session = None

    def send(self, op, data=None):
        self.outgoing.put_nowait(json.dumps({"op": op, "d": data}))

    def close(self, code):
        self.outgoing.put_nowait(code)

    async def write(self):
        try:
            while isinstance(frame := await self.outgoing.get(), str):
                await self.socket.send_str(frame)
            await self.socket.close(code=frame)
        except ConnectionError:
            pass


class Gateway:
    def __init__(self, server):
        self.server = server
        self.sessions = {}
        self.links = set()
        self.identifies = self.resumes = 0
        self.heartbeat_interval = 41.25
        self.heartbeats = deque(maxlen=1000)

    @property
    def live(self):
        return [session for session in self.sessions.values() if session.link]

    def dispatch(self, guild, event, data):
        for session in self.sessions.values():
            if session.covers(guild):
                hidden = event.startswith("MESSAGE_") and guild and not session.intents & MESSAGE_CONTENT
                session.dispatch(event, {**data, "content": "", "embeds": []} if hidden else data)

    def ask_to_resume(self):
        """Opcode 7. What happens until the client is back is replayed to it."""
        for session in self.live:
            session.link.send(7)
            session.link = None

    def invalidate(self):
        """Opcode 9. What happens until the client has identified again is lost to it."""
        for session in self.live:
            session.link.send(9, False)
        self.sessions.clear()

    def close(self, code):
        for link in self.links:
            link.close(code)

    def cut(self):
        for link in self.links:
            link.transport.abort()

    def go_silent(self):
        """Stops reading, as over a network that has gone away."""
        for link in self.links:
            link.transport.pause_reading()

    async def received(self):
        """Waits until every client has read all that was dispatched, by asking each for a heartbeat."""
        for session in self.live:
            sent = session.sequence
            session.link.send(1)
            await self.server.until(lambda s=session, sent=sent: s.acknowledged >= sent or not s.link)

    async def serve(self, request):
        socket = web.WebSocketResponse(max_msg_size=4096, timeout=1)
        await socket.prepare(request)
        link = Link(socket, request.transport)
        self.links.add(link)
        writer = asyncio.create_task(link.write())
        link.send(10, {"heartbeat_interval": self.heartbeat_interval * 1000})
        try:
            async for frame in socket:
                if frame.type is WSMsgType.TEXT:
                    self._receive(link, **json.loads(frame.data))
                    self.server.changed()
        finally:
            self.links.discard(link)
            if link.session and link.session.link is link:
                link.session.link = None
                if socket.close_code == 1000:
                    self.sessions.pop(link.session.id, None)
            link.close(1000)
            self.server.changed()
            await writer
        return socket

    def _receive(self, link, op, d):
        if op == 1:
            self.heartbeats.append(time.monotonic())
            if link.session:
                link.session.acknowledged = d or 0
            link.send(11)
        elif op in (2, 6) and d["token"] != self.server.token:
            link.close(4004)
        elif op == 2:
            self._identify(link, d)
        elif op == 6:
            self._resume(link, d)

    def _identify(self, link, data):
        server = self.server
        self.identifies += 1
        session = Session(data.get("shard", [0, 1]), data["intents"])
        if session.intents & MESSAGE_CONTENT and not server.content_intent:
            return link.close(4014)
        if session.shard[1] < server.shards:
            return link.close(4011)
        self.sessions = {key: old for key, old in self.sessions.items() if old.link} | {session.id: session}
        session.link, link.session = link, session
        guilds = [guild for guild in server.joined() if session.covers(guild)]
        ready = {"user": server.users[server.bot], "session_id": session.id, "shard": session.shard}
        ready["resume_gateway_url"] = server.gateway_url
        ready["guilds"] = [{"id": str(guild.id), "unavailable": True} for guild in guilds]
        session.dispatch("READY", ready)
        for guild in guilds:
            session.dispatch("GUILD_CREATE", server.guild_payload(guild) | {"unavailable": False})
        return None

    def _resume(self, link, data):
        session = self.sessions.get(data["session_id"])
        if session is None or session.frames[0][0] > data["seq"] + 1:
            return link.send(9, False)
        self.resumes += 1
        session.link, link.session = link, session
        for sequence, frame in session.frames:
            if sequence > data["seq"]:
                link.outgoing.put_nowait(frame)
        return session.dispatch("RESUMED", {})
