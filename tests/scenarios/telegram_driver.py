"""People on the loopback Bot API server."""

from tests.scenarios.driver import OnServer, Person, Shown
from tests.servers.telegram import TelegramServer
from tests.servers.telegram.chats import forbidden
from tests.servers.telegram.world import BOT
from tests.support.waiting import until

START_LINK = f"https://t.me/{BOT['username']}?start="


class TelegramDriver(OnServer):
    def __init__(self, checked=True):
        self.server = TelegramServer(checked=checked)

    def person(self, name):
        return Person(self.server.user(name)["id"], name)

    async def add_group(self, title, owner, *, can_delete=True):
        chat = self.server.chat(title, self._user(owner))
        self.server.add_bot(chat, can_delete_messages=can_delete)
        return chat.id

    async def join(self, group, person, *, admin=False):
        self.server.set_member(
            self.server.chats[group], self._user(person), "administrator" if admin else "member"
        )

    async def subscribe(self, group, admin):
        (greeting, *_) = await until(lambda: self.server.sent(self.server.chats[group]))
        private = self.server.private(self._user(admin))
        before = len(self.server.sent(private))
        await self.press(admin, Shown("", handle=greeting), greeting.buttons["Get cards in private"])
        await until(lambda: len(self.server.sent(private)) > before)

    async def say(self, group, person, text, *, reply_to=None):
        chat = self.server.chats[group]
        return self.server.say(chat, self._user(person), text, reply_to=chat.posts.get(reply_to)).id

    async def edit(self, group, message, text):
        chat = self.server.chats[group]
        self.server.edit(chat, chat.posts[message], text=text)

    async def command(self, group, person, line, *, about=None):
        await self.say(group, person, line, reply_to=about)

    async def press(self, person, shown, carries):
        user = self._user(person)
        if carries.startswith(START_LINK):
            self.server.say(self.server.private(user), user, f"/start {carries.removeprefix(START_LINK)}")
        else:
            self.server.press(user, shown.handle, carries)

    def seen_by(self, person):
        seen = {
            post.order: Shown(post.text, post.buttons, post.files, chat.type != "private", post)
            for chat in self.server.chats.values()
            if chat.is_present(person.id)
            for post in self.server.sent(chat)
            if not post.deleted
        }
        for press in self.server.presses.values():
            if press.user["id"] == person.id and press.answer and press.answer.get("text"):
                seen[press.order] = Shown(press.answer["text"])
        return [seen[order] for order in sorted(seen)]

    def is_muted(self, group, person):
        return self.server.chats[group].status(person.id) == "restricted"

    def is_banned(self, group, person):
        return self.server.chats[group].status(person.id) == "kicked"

    def fail_sending(self):
        self.server.fail("sendMessage", forbidden("bot was blocked by the user"), times=1000)

    async def connected(self):
        await until(lambda: self.server.polling)

    async def delivered(self):
        await until(lambda: not self.server.updates)

    def _user(self, person):
        return self.server.users[person.id]
