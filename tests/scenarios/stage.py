"""A group with the bot in it, and the few steps that every scenario is made of."""

from contextlib import AsyncExitStack

from bot.store import cases, tables
from tests.scenarios.running import in_process
from tests.support.waiting import until

# As the scripted judge scores them: flagged, deleted and escalated under `balanced`.
DOUBTFUL = "አጠራጣሪ ቃል [religious 0.65]"
HATE = "የጥላቻ ቃል [religious 0.9]"
EXTREME = "የከፋ ቃል [racist 0.99]"
CLEAN = "እንደምን አደራችሁ"


class Stage:
    """Each step returns once the bot has done all that it is going to."""

    def __init__(self, driver, folder, judge):
        self.driver, self._folder, self._judge = driver, folder, judge
        self._running = AsyncExitStack()
        self.admin, self.member = driver.person("Almaz"), driver.person("Kebede")

    async def start(self, **settings):
        running = in_process(self.driver.environment, self._folder, self._judge, **settings)
        self.core = await self._running.enter_async_context(running)
        await self.driver.connected()

    async def stop(self):
        await self._running.aclose()

    async def restart(self):
        await self.stop()
        await self.start()

    async def settle(self):
        await self.driver.delivered()
        await self.core.idle()

    async def add_group(self, title, admin, preset=None, **rights):
        group = await self.driver.add_group(title, admin, **rights)
        await self.driver.join(group, self.member)
        await until(lambda: any(each.chat_id == group for each in self.core.groups.served()))
        await self.driver.subscribe(group, admin)
        if preset:
            await self.driver.command(group, admin, f"/settings {preset}")
        await self.settle()
        return group

    async def newcomer(self, name, *, admin=False):
        person = self.driver.person(name)
        await self.driver.join(self.group, person, admin=admin)
        await self.settle()
        return person

    async def say(self, text, by=None, **options):
        message = await self.driver.say(self.group, by or self.member, text, **options)
        await self.settle()
        return message

    async def edit(self, message, text):
        await self.driver.edit(self.group, message, text)
        await self.settle()

    async def command(self, person, line, *, group=None, about=None):
        """Gives what the person newly sees."""
        return await self._answers(
            person, self.driver.command(group or self.group, person, line, about=about)
        )

    async def press(self, person, label, shown=None):
        """Presses the newest such button that the person can see."""
        shown = shown or self.with_button(person, label)
        return await self.forge(person, shown, shown.buttons[label])

    async def forge(self, person, shown, carries):
        return await self._answers(person, self.driver.press(person, shown, carries))

    def with_button(self, person, label):
        seen = self.driver.seen_by(person)
        found = [shown for shown in seen if label in shown.buttons]
        assert found, f"no {label} among {seen}"
        return found[-1]

    def cards(self, admin=None):
        return [shown for shown in self.driver.seen_by(admin or self.admin) if "Score: " in shown.text]

    def read_by(self, person):
        return "\n".join(shown.text for shown in self.driver.seen_by(person))

    def is_deleted(self, message):
        return self.driver.is_deleted(self.group, message)

    @property
    def stored(self):
        """The group as the bot keeps it."""
        return next(each for each in self.core.groups.served() if each.chat_id == self.group)

    async def strikes(self, sender_id=None):
        store, sender_id = self.core.store, sender_id or self.member.id
        return await store.read(cases.strikes, self.stored.id, sender_id, self.core.clock())

    async def cases(self):
        store = self.core.store
        return await store.read(cases.newest, store.vault, 10_000, tables.cases.c.group_id == self.stored.id)

    async def _answers(self, person, step):
        before = [shown.text for shown in self.driver.seen_by(person)]
        await step
        await self.settle()
        after = [shown.text for shown in self.driver.seen_by(person)]
        return "\n".join(text for at, text in enumerate(after) if before[at : at + 1] != [text])
