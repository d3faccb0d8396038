"""People on the loopback Discord server."""

import math
import re

from tests.scenarios.driver import OnServer, Person, Shown
from tests.servers.discord import DiscordServer, Permission, Refusal
from tests.servers.discord.guilds import BOT
from tests.servers.discord.interactions import USER_OPTION

MENUS = {"check": "Check for hate", "report": "Report to admins"}
STRING_OPTION = 3
MARKUP = re.compile(r"\\(\W|_)|`([^`]+)`|\*\*|^> |\[(?=.*?\]\(<)|\]\(<.*?>\)| <@\d+>", re.MULTILINE)


def drawn(message):
    """A message's text without its Markdown."""
    text = "\n".join([message["content"], *(embed["description"] for embed in message["embeds"])]).lstrip(
        "\n"
    )
    return MARKUP.sub(lambda found: found[1] or found[2] or "", text)


def shown(posted):
    message = posted.message
    buttons = [button for row in message["components"] for button in row["components"]]
    return Shown(
        drawn(message),
        {button["label"]: button.get("custom_id") or button["url"] for button in buttons},
        posted.files,
        public=bool(posted.channel.guild and not posted.only_to and not posted.channel.overwrites),
        handle=message,
    )


class DiscordDriver(OnServer):
    def __init__(self, checked=True, shards=1):
        self.server = DiscordServer(checked=checked, shards=shards)

    def person(self, name):
        return Person(self.server.user(name), name)

    async def add_group(self, title, owner, *, can_delete=True):
        return self.server.guild(
            title, owner.id, grant=BOT if can_delete else BOT & ~Permission.MANAGE_MESSAGES
        ).id

    async def join(self, group, person, *, admin=False):
        guild = self.server.guilds[group]
        guild.members[person.id] = [guild.admin_role] if admin else []

    async def subscribe(self, group, admin):
        guild = self.server.guilds[group]
        await self.server.until(lambda: self.server.commands)
        channel = next((each for each in guild.channels.values() if each.name == "cards"), None)
        channel = channel or self.server.channel(guild, "cards", private=True)
        asked = self.server.interactions.slash(guild.general, admin.id, "log", channel=channel.id)
        await self.server.until(lambda: asked.answers)

    async def say(self, group, person, text, *, reply_to=None):
        return self.server.say(self.server.guilds[group].general, person.id, text, reply_to=reply_to)

    async def edit(self, group, message, text):
        self.server.edit(self.server.guilds[group].general, message, text)

    async def command(self, group, person, line, *, about=None):
        server, channel = self.server, self.server.guilds[group].general
        await server.until(lambda: server.commands)
        name, _, args = line.removeprefix("/").partition(" ")
        if about and name in MENUS:
            server.interactions.menu(channel, person.id, MENUS[name], about)
            return
        names = {option["type"]: option["name"] for option in server.commands[name]["options"]}
        values = {names[STRING_OPTION]: args} if args else {}
        if about:
            values[names[USER_OPTION]] = server.authors[about]
        server.interactions.slash(channel, person.id, name, **values)

    async def press(self, person, shown, carries):
        self.server.interactions.press(person.id, shown.handle, carries)

    def seen_by(self, person):
        def visible(posted):
            channel = posted.channel
            if posted.only_to:
                return posted.only_to == person.id
            reads = (
                channel.guild.permissions(person.id, channel) if channel.guild else channel.owner == person.id
            )
            return reads and int(posted.message["id"]) in channel.messages

        return [shown(posted) for posted in self.server.posted if visible(posted)]

    def is_muted(self, group, person):
        return self.server.guilds[group].is_timed_out(person.id)

    def is_banned(self, group, person):
        return person.id in self.server.guilds[group].bans

    def fail_sending(self):
        self.server.fail(r"POST /channels/\S+/messages$", Refusal(50001), times=math.inf)

    async def connected(self):
        await self.server.until(lambda: len(self.server.gateway.live) == self.server.shards, seconds=60)

    async def delivered(self):
        server = self.server
        await server.until(lambda: all(each.response for each in server.interactions.by_token.values()))
        # The first round trip may overtake the answer to an acknowledgement.
        await server.gateway.received()
        await server.gateway.received()
