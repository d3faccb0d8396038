"""The core on a real store, with a clock that the test moves and a port that records what it is asked."""

from collections import defaultdict
from contextlib import asynccontextmanager
from itertools import count

from sqlalchemy import func, select

from amhate.batching import Batcher
from bot import digest
from bot.core.app import Core
from bot.core.events import Added, Chat, Command, Message, Place, Press, Sender
from bot.core.port import Posted, Right
from bot.core.settings import Settings
from bot.store import cases, tables

GROUP, OTHER = Chat(-1001000000000001, "Neighbours"), Chat(-1001000000000002, "Elsewhere")
ADMIN, MEMBER = Sender(2**40 + 1, "Almaz"), Sender(2**40 + 2, "Kebede")
EVERY_RIGHT = ~Right.NONE
DOUBTFUL, HATE, EXTREME = "አጠራጣሪ ቃል [religious 0.65]", "የጥላቻ ቃል [religious 0.9]", "የከፋ ቃል [racist 0.99]"
START = 1_800_000_000.0


class RecordingPort:
    name, writes_first, invite_link = "test", False, "https://example.org/invite"

    def __init__(self):
        self.held = defaultdict(lambda: Right.NONE, {(GROUP.id, ADMIN.id): EVERY_RIGHT})
        self.own, self.foreign, self.log_problems = EVERY_RIGHT, set(), {}
        self.calls, self.toasts = [], []
        self.shown = {}
        """Every message of the bot's, as last edited."""
        self.faults = {}
        """By method: a function of the call's arguments, which may raise or wait."""

    def owns(self, group):
        return group not in self.foreign

    def start_link(self, payload):
        return f"https://example.org/?start={payload}"

    async def _call(self, method, *args):
        if fault := self.faults.get(method):
            await fault(*args)
        self.calls.append((method, *args))

    def made(self, method):
        return [call[1:] for call in self.calls if call[0] == method]

    def fail(self, method, *errors):
        """The next calls raise these, one each."""
        left = list(errors)

        async def fault(*_):
            if left:
                raise left.pop(0)

        self.faults[method] = fault

    async def rights(self, group, user):
        await self._call("rights", group, user)
        return self.held[group, user]

    async def own_rights(self, group):
        return self.own

    async def admins(self, group):
        await self._call("admins", group)
        return [user for (chat, user), rights in self.held.items() if chat == group and rights]

    async def log_problem(self, group, chat, user):
        return self.log_problems.get(chat)

    async def private_chat(self, user):
        return Place(user)

    def __getattr__(self, method):
        assert method in {"delete", "mute", "unmute", "ban", "unban", "leave"}
        return lambda *args: self._call(method, *args)

    async def send(self, place, message):
        await self._call("send", place, message)
        self.shown[posted := Posted(place.chat, len(self.shown))] = message
        return posted

    async def edit(self, posted, message):
        self.shown[posted] = message

    async def reply(self, to, message):
        await self.send(to.place, message)

    async def update(self, press, message):
        await self.edit(Posted(press.place.chat, press.message_id), message)

    async def toast(self, press, text):
        self.toasts.append(text)


class Rig:
    """Each step returns once the bot has done all that is due."""

    def __init__(self, store, judge):
        self.store, self.judge, self.port, self.now = store, judge, RecordingPort(), START
        self._ids = count(1)

    async def start(self, **options):
        defaults = Settings(preset="balanced")
        self.core = Core(self.store, Batcher(self.judge), defaults, lambda: self.now, digest)
        self.inbox = await self.core.attach(self.port, paced=False, **options)

    async def restart(self, **options):
        await self.core.close()
        await self.start(**options)

    async def handle(self, *events):
        await self.inbox.handle(events)
        await self.core.idle()

    async def wait(self, seconds):
        self.now += seconds
        await self.core.idle()

    @property
    def group(self):
        return self.core.groups.by_chat("test", GROUP.id)

    def message(self, text, by=MEMBER, group=GROUP, **fields):
        defaults = {"id": next(self._ids), "place": Place(group.id), "sent_at": self.now, "texts": (text,)}
        return Message(group=group, sender=by, **defaults | fields)

    async def say(self, text, by=MEMBER, **fields):
        await self.handle(message := self.message(text, by, **fields))
        return message

    def typed(self, line, by=ADMIN, group=GROUP, **fields):
        name, _, args = line.removeprefix("/").partition(" ")
        where = {"group": group, "place": Place((group or by).id), "private": group is None}
        return Command(name=name, args=args, sender=by, **where | fields)

    async def command(self, line, by=ADMIN, group=GROUP, **fields):
        """Gives the text of all that the bot sent, anywhere."""
        before = len(self.port.shown)
        await self.handle(self.typed(line, by, group, **fields))
        return "\n".join(message.plain for message in list(self.port.shown.values())[before:])

    def find(self, label, chat=ADMIN.id):
        """The newest button with this label in a chat, and its message."""
        for posted, message in reversed(self.port.shown.items()):
            for button in (button for row in message.buttons for button in row):
                if posted.chat == chat and button.label.removeprefix("✓ ") == label:
                    return posted, button
        raise AssertionError(f"no {label} among {self.seen(chat)}")

    async def press(self, label, by=ADMIN, chat=None):
        return await self.push(*self.find(label, chat or by.id), by)

    async def push(self, posted, button, by=ADMIN):
        """Gives the toast."""
        group = GROUP if posted.chat == GROUP.id else None
        where = {"group": group, "place": Place(posted.chat), "private": group is None}
        await self.handle(Press(sender=by, data=button.data, message_id=posted.id, **where))
        return self.port.toasts[-1]

    def seen(self, chat=ADMIN.id):
        return [message.plain for posted, message in self.port.shown.items() if posted.chat == chat]

    @property
    def deleted(self):
        return [each for _, _, ids in self.port.made("delete") for each in ids]

    async def cases(self):
        return (await self.store.read(cases.newest, self.store.vault, 100_000))[::-1]

    async def strikes(self, sender=MEMBER):
        return await self.store.read(cases.strikes, self.group.id, sender.id, self.now)

    async def rows(self, table):
        return await self.store.read(lambda db: db.execute(select(table)).all())

    async def counted(self):
        return await self.store.read(lambda db: db.scalar(select(func.sum(tables.counts.c.messages)))) or 0


@asynccontextmanager
async def rigged(store, judge):
    """A balanced group whose admin gets its cards in private."""
    rig = Rig(store, judge)
    await rig.start()
    try:
        await rig.handle(Added(group=GROUP, place=Place(GROUP.id), by=ADMIN))
        await rig.command("/log", group=None)
        rig.port.shown.clear()
        rig.port.calls.clear()
        yield rig
    finally:
        await rig.core.close()
