"""What people do on Discord, and the events that it causes."""

from tests.servers.discord.guilds import (
    BOT,
    DIRECT,
    EVERYONE,
    FORUM,
    TEXT,
    THREAD,
    Channel,
    Guild,
    Permission,
    seconds,
    snowflake,
    timestamp,
)


class World:
    def __init__(self, gateway):
        self.gateway = gateway
        self.users, self.guilds, self.channels = {}, {}, {}
        self.authors = {}
        """Who wrote each message, deleted or not."""
        self.closed_to_direct = set()
        """Users who take no direct messages."""
        self.bot = self.user("amhate", bot=True)

    def user(self, name, *, bot=False):
        user = snowflake()
        profile = {"id": str(user), "username": f"user{len(self.users)}", "global_name": name}
        self.users[user] = profile | {"discriminator": "0", "avatar": None, "bot": bot}
        return user

    def joined(self):
        return [guild for guild in self.guilds.values() if self.bot in guild.members]

    def guild(self, name, owner, *, grant=BOT, shard=None):
        """A guild with one public channel, to which the bot is added. `shard` is (which, of how many)."""
        guild = Guild(name, owner, members={owner: []})
        while shard and ((guild.id >> 22) % shard[1] != shard[0] or guild.id in self.guilds):
            guild.id -= 1 << 22
        guild.roles = {guild.id: EVERYONE, guild.bot_role: grant, guild.admin_role: Permission.ADMINISTRATOR}
        self.guilds[guild.id] = guild
        self.channel(guild, "general")
        guild.members[self.bot] = [guild.bot_role]
        self._announce(guild, "GUILD_CREATE", self.guild_payload(guild))
        return guild

    def guild_payload(self, guild):
        """Without the privileged members intent, the bot is told of no member but itself."""
        channels = guild.channels.values()
        return guild.payload() | {
            "channels": [channel.payload() for channel in channels if not channel.parent],
            "threads": [channel.payload() for channel in channels if channel.parent and not channel.archived],
            "members": [self.member_payload(guild, self.bot)],
            "member_count": len(guild.members),
            "system_channel_id": str(guild.general.id),
        }

    def member_payload(self, guild, user):
        return guild.member_payload(user) | {"user": self.users[user]}

    def kick_bot(self, guild):
        self._announce(guild, "GUILD_DELETE", {"id": str(guild.id)})
        del guild.members[self.bot]

    def role(self, guild, permissions=0, role=None):
        """Makes a role just above @everyone, or changes one."""
        if role is None:
            role = snowflake()
            guild.roles = {guild.id: 0, role: 0} | guild.roles
        guild.roles[role] = Permission(permissions)
        for each in guild.roles:
            self._announce(
                guild, "GUILD_ROLE_CREATE", {"guild_id": str(guild.id), "role": guild.role_payload(each)}
            )
        return role

    def channel(self, guild, name, *, private=False, forum=False):
        channel = Channel(name, guild, FORUM if forum else TEXT)
        if private:
            view = Permission.VIEW_CHANNEL
            channel.overwrites = {guild.id: (0, view), guild.bot_role: (view, 0)}
        return self._open(channel, "CHANNEL_CREATE")

    def overwrite(self, channel, who, *, allow=0, deny=0):
        channel.overwrites[who] = (allow, deny)
        self._announce(channel.guild, "CHANNEL_UPDATE", channel.payload())

    def thread(self, parent, user, title, text=None):
        """A thread, or a forum post, whose first message has the post's id."""
        thread = self._open(Channel(title, parent.guild, THREAD, parent=parent, owner=user), "THREAD_CREATE")
        if text is not None:
            self.say(thread, user, text, id=thread.id)
        return thread

    def rename(self, thread, title):
        thread.name = title
        self._announce(thread.guild, "THREAD_UPDATE", thread.payload())

    def remove_channel(self, channel):
        del self.channels[channel.id], channel.guild.channels[channel.id]
        self._announce(
            channel.guild, "THREAD_DELETE" if channel.parent else "CHANNEL_DELETE", channel.payload()
        )

    def direct(self, user):
        """The bot's direct channel with a user."""
        return self.channels.setdefault(user + 1, Channel("direct", None, DIRECT, user + 1, owner=user))

    def compose(self, channel, user, text, *, id=None, reply_to=None, **fields):
        """A message as the REST API gives it, posted nowhere yet."""
        id = id or snowflake()
        message = {"id": str(id), "channel_id": str(channel.id), "type": 0, "content": text, "flags": 0}
        message |= {"author": self.users[user], "timestamp": timestamp(seconds(id)), "edited_timestamp": None}
        message |= {"embeds": [], "attachments": [], "components": [], "mentions": [], "mention_roles": []}
        if reply_to:
            message["type"] = 19
            message["message_reference"] = {"message_id": str(reply_to), "channel_id": str(channel.id)}
            message["referenced_message"] = channel.messages.get(reply_to)
        return message | fields

    def say(self, channel, user, text="", **fields):
        """Posts a message; `fields` are those of `compose`, or any of Discord's own."""
        return self.post(channel, self.compose(channel, user, text, **fields))

    def post(self, channel, message):
        identifier = int(message["id"])
        channel.messages[identifier] = message
        self.authors[identifier] = int(message["author"]["id"])
        channel.last_message = max(identifier, channel.last_message or 0)
        self._announce_message("MESSAGE_CREATE", channel, message)
        return identifier

    def forward(self, channel, user, text):
        snapshot = self.compose(channel, user, text)
        reference = {"type": 1, "message_id": snapshot.pop("id"), "channel_id": snapshot.pop("channel_id")}
        del snapshot["author"]
        return self.say(channel, user, message_reference=reference, message_snapshots=[{"message": snapshot}])

    def relay(self, channel, name, text, **fields):
        """Posts through a webhook, under any name."""
        webhook = self.user(name, bot=True)
        return self.say(channel, webhook, text, webhook_id=str(webhook), **fields)

    def edit(self, channel, message, text=None, **fields):
        """With no text, it is a change that the author didn't make, such as a pin or a link preview."""
        if text is not None:
            fields |= {"content": text, "edited_timestamp": timestamp()}
        channel.messages[message].update(fields)
        self._announce_message("MESSAGE_UPDATE", channel, channel.messages[message])

    def _open(self, channel, event):
        self.channels[channel.id] = channel.guild.channels[channel.id] = channel
        self._announce(channel.guild, event, channel.payload() | {"newly_created": True})
        return channel

    def _announce_message(self, event, channel, message):
        guild, author = channel.guild, int(message["author"]["id"])
        if guild:
            if not guild.permissions(self.bot, channel):
                return
            message = message | {"guild_id": str(guild.id)}
            if author in guild.members:
                message["member"] = guild.member_payload(author)
        self.gateway.dispatch(guild, event, message)

    def _announce(self, guild, event, data):
        if self.bot in guild.members:
            self.gateway.dispatch(guild, event, data)
