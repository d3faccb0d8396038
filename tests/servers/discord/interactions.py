"""Slash commands, context menus and button presses, and the routes that answer them."""

import time
from dataclasses import dataclass, field

from tests.servers.discord.guilds import Channel, Refusal, snowflake
from tests.servers.discord.rest import fill, route

COMMAND, PRESS, AUTOCOMPLETE = 2, 3, 4
REPLY, DEFER, DEFER_UPDATE, UPDATE, CHOICES = 4, 5, 6, 7, 8
EPHEMERAL = 64
USER_OPTION, CHANNEL_OPTION, ROLE_OPTION, MENTIONABLE_OPTION = 6, 7, 8, 9
ANSWER_WITHIN = 3


@dataclass(eq=False)
class Interaction:
    channel: Channel
    user: int
    original: dict | None = None
    """The pressed message, or the first answer."""
    id: int = field(default_factory=snowflake)
    started: float = field(default_factory=time.monotonic)
    response: dict | None = None
    """The body of the callback."""
    thinking: bool = False
    answers: list[dict] = field(default_factory=list)


class Interactions:
    """What people can ask of the bot. Each call returns the interaction, to watch its answers."""

    def __init__(self, server):
        self.server = server
        self.by_token = {}

    def slash(self, channel, user, name, /, *, focused=None, **values):
        """Runs a registered command or, with `focused`, asks for that option's suggestions."""
        command = self.server.commands[name]
        declared = {option["name"]: option for option in command.get("options", ())}
        options, resolved = [], {}
        for key, value in values.items():
            kind = declared[key]["type"]
            if USER_OPTION <= kind <= MENTIONABLE_OPTION:
                self._resolve(channel, value, resolved)
            options.append({"name": key, "type": kind, "value": str(value), "focused": key == focused})
        data = {"id": command["id"], "name": name, "type": 1, "options": options, "resolved": resolved}
        return self._start(AUTOCOMPLETE if focused else COMMAND, channel, user, data)

    def menu(self, channel, user, name, message):
        data = {"id": self.server.commands[name]["id"], "name": name, "type": 3, "target_id": str(message)}
        data["resolved"] = {"messages": {str(message): channel.messages[message]}}
        return self._start(COMMAND, channel, user, data)

    def press(self, user, message, custom_id):
        channel = self.server.channels[int(message["channel_id"])]
        return self._start(PRESS, channel, user, {"custom_id": custom_id, "component_type": 2}, message)

    def _resolve(self, channel, value, resolved):
        server, guild = self.server, channel.guild
        if value in guild.roles:
            found = {"roles": guild.role_payload(value)}
        elif value in guild.channels:
            found = {"channels": guild.channels[value].payload() | {"permissions": "0"}}
        else:
            found = {"users": server.users[value]}
            if value in guild.members:
                found["members"] = guild.member_payload(value)
        for kind, payload in found.items():
            resolved.setdefault(kind, {})[str(value)] = payload

    def _start(self, kind, channel, user, data, message=None):
        server, guild = self.server, channel.guild
        interaction = Interaction(channel, user, message)
        token = f"token{interaction.id}"
        self.by_token[token] = interaction
        event = {"id": str(interaction.id), "type": kind, "token": token, "version": 1, "data": data}
        event |= {"application_id": str(server.bot), "attachment_size_limit": 10 << 20, "locale": "en-US"}
        event |= {"channel": channel.payload(), "channel_id": str(channel.id)}
        if message:
            event["message"] = message
        if guild:
            held = {"permissions": str(guild.permissions(user, channel))}
            event |= {"guild_id": str(guild.id), "member": server.member_payload(guild, user) | held}
        else:
            event["user"] = server.users[user]
            event["channel"]["recipients"] = [server.users[user]]
        server.gateway.dispatch(guild, "INTERACTION_CREATE", event)
        return interaction


def _answer(server, interaction, call, flags):
    message = fill(server.compose(interaction.channel, server.bot, "", flags=flags), call)
    interaction.answers.append(message)
    if not flags & EPHEMERAL:
        server.post(interaction.channel, message)
    server.show(interaction.channel, message, call, only_to=interaction.user if flags & EPHEMERAL else None)
    return message


def _acknowledged(server, token):
    interaction = server.interactions.by_token.get(token)
    if interaction is None or interaction.response is None:
        raise Refusal(10015, "the interaction was not acknowledged first")
    return interaction


def _end_thinking(server, interaction, call):
    """Whether the answer is ephemeral was fixed when it was deferred."""
    interaction.original = _answer(
        server, interaction, call, interaction.response.get("data", {}).get("flags", 0)
    )
    interaction.thinking = False
    return interaction.original


@route("POST", "/interactions/{interaction_id}/{interaction_token}/callback")
def callback(server, call, interaction_id, interaction_token):
    interaction = server.interactions.by_token.get(interaction_token)
    if interaction and interaction.response:
        raise Refusal(40060, "the interaction was acknowledged twice")
    if interaction is None or time.monotonic() - interaction.started > ANSWER_WITHIN:
        raise Refusal(10062)
    kind, inner = call.body["type"], call._replace(body=call.body.get("data") or {})
    if kind == REPLY:
        interaction.original = _answer(server, interaction, inner, inner.body.get("flags", 0))
    elif kind == UPDATE:
        fill(interaction.original, inner)
    interaction.response, interaction.thinking = call.body, kind == DEFER
    return {"interaction": {"id": str(interaction_id), "type": COMMAND}}


@route("POST", "/webhooks/{webhook_id}/{webhook_token}")
def follow_up(server, call, webhook_id, webhook_token):
    interaction = _acknowledged(server, webhook_token)
    if interaction.thinking:
        return _end_thinking(server, interaction, call)
    return _answer(server, interaction, call, call.body.get("flags") or 0)


@route("PATCH", "/webhooks/{webhook_id}/{webhook_token}/messages/@original")
def edit_original(server, call, webhook_id, webhook_token):
    interaction = _acknowledged(server, webhook_token)
    return (
        _end_thinking(server, interaction, call) if interaction.thinking else fill(interaction.original, call)
    )
