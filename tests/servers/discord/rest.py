"""The REST routes that a moderation bot uses, under their names in the OpenAPI file."""

import re
import time
from datetime import UTC, datetime, timedelta

from tests.servers.discord.guilds import FORUM, Permission, Refusal, seconds, snowflake

ROUTES = {}
_COMMAND_NAME = re.compile(r"[-_a-z0-9]{1,32}")


def route(method, path):
    return lambda handler: ROUTES.setdefault((method, path), handler)


def fill(message, call):
    """Writes what the bot sent into a message, within the limits that the OpenAPI file doesn't state."""
    fields = {key: call.body[key] for key in ("content", "embeds", "components") if key in call.body}
    draft = message | {key: value or ("" if key == "content" else []) for key, value in fields.items()}
    if call.files or "attachments" in call.body:
        draft["attachments"] = [
            {"id": str(snowflake()), "filename": name, "size": len(content), "url": "", "proxy_url": ""}
            for name, content in call.files.items()
        ]
    texts = [embed.get(key) or "" for embed in draft["embeds"] for key in ("title", "description")]
    buttons = [button for row in draft["components"] for button in row["components"]]
    carried = [button["custom_id"] for button in buttons if button.get("custom_id")]
    if len(draft["content"]) > 2000 or max(map(len, texts), default=0) > 4096 or sum(map(len, texts)) > 6000:
        raise Refusal(50035, "the message is too long")
    if len(draft["components"]) > 5 or len(carried) > len(set(carried)):
        raise Refusal(50035, "too many rows of buttons, or two buttons with one custom_id")
    if not (draft["content"].strip() or draft["embeds"] or draft["attachments"] or buttons):
        raise Refusal(50006, "the message is empty")
    parsed = (call.body.get("allowed_mentions") or {"parse": ["everyone"]}).get("parse") or []
    draft["mention_everyone"] = "everyone" in parsed and "@everyone" in draft["content"]
    message.update(draft)
    return message


def _channel(server, channel_id, needed=Permission.VIEW_CHANNEL):
    if channel_id not in server.channels:
        raise Refusal(10003)
    channel = server.channels[channel_id]
    if channel.guild:
        channel.guild.require(server.bot, needed, channel)
    return channel


def _message(channel, message_id):
    if message_id not in channel.messages:
        raise Refusal(10008)
    return channel.messages[message_id]


def _guild(server, guild_id, needed=0):
    if guild_id not in server.guilds or server.bot not in server.guilds[guild_id].members:
        raise Refusal(10004)
    server.guilds[guild_id].require(server.bot, needed)
    return server.guilds[guild_id]


def _delete(server, channel, message_id):
    if channel.messages.pop(message_id, None):
        server.deleted_at[channel.guild.id if channel.guild else None, message_id] = time.perf_counter()


@route("GET", "/users/@me")
def own_user(server, call):
    return server.users[server.bot]


@route("GET", "/oauth2/applications/@me")
def application(server, call):
    about = {"id": str(server.bot), "name": "amhate", "description": "", "icon": None, "verify_key": ""}
    return about | {"bot_public": True, "bot_require_code_grant": False, "owner": server.users[server.bot]}


@route("GET", "/gateway/bot")
def gateway(server, call):
    limit = {"total": 1000, "remaining": 1000, "reset_after": 0, "max_concurrency": server.shards}
    return {"url": server.gateway_url, "shards": server.shards, "session_start_limit": limit}


@route("PUT", "/applications/{application_id}/commands")
def set_commands(server, call, application_id):
    for command in call.body:
        options = command.get("options") or []
        for part in [command, *options] if command.get("type", 1) == 1 else []:
            if not _COMMAND_NAME.fullmatch(part["name"]) or not part.get("description"):
                raise Refusal(50035, f"{part['name']!r} is badly named or has no description")
        required = [bool(option.get("required")) for option in options]
        if required != sorted(required, reverse=True):
            raise Refusal(50035, "a required option follows an optional one")
    known = {"application_id": str(application_id), "description": "", "type": 1}
    server.commands = {command["name"]: {"id": str(snowflake()), **known, **command} for command in call.body}
    return list(server.commands.values())


@route("DELETE", "/users/@me/guilds/{guild_id}")
def leave(server, call, guild_id):
    server.kick_bot(_guild(server, guild_id))


@route("POST", "/users/@me/channels")
def open_direct(server, call):
    user = int(call.body["recipient_id"])
    if user not in server.users:
        raise Refusal(10013)
    return server.direct(user).payload() | {"recipients": [server.users[user]]}


@route("GET", "/guilds/{guild_id}")
def get_guild(server, call, guild_id):
    return _guild(server, guild_id).payload()


@route("GET", "/guilds/{guild_id}/members/{user_id}")
def get_member(server, call, guild_id, user_id):
    guild = _guild(server, guild_id)
    if user_id not in guild.members:
        raise Refusal(10007)
    return server.member_payload(guild, user_id)


@route("PATCH", "/guilds/{guild_id}/members/{user_id}")
def time_out(server, call, guild_id, user_id):
    guild = _guild(server, guild_id, Permission.MODERATE_MEMBERS)
    get_member(server, call, guild_id, user_id)
    guild.require_above(server.bot, user_id)
    if guild.permissions(user_id) & Permission.ADMINISTRATOR:
        raise Refusal(50013)
    until = call.body["communication_disabled_until"]
    if until and datetime.fromisoformat(until) > datetime.now(UTC) + timedelta(days=28):
        raise Refusal(50035, "a timeout lasts 28 days at most")
    guild.timeouts[user_id] = until
    return server.member_payload(guild, user_id)


@route("PUT", "/guilds/{guild_id}/bans/{user_id}")
def ban(server, call, guild_id, user_id):
    guild = _guild(server, guild_id, Permission.BAN_MEMBERS)
    guild.require_above(server.bot, user_id)
    guild.bans.add(user_id)
    guild.members.pop(user_id, None)


@route("DELETE", "/guilds/{guild_id}/bans/{user_id}")
def unban(server, call, guild_id, user_id):
    guild = _guild(server, guild_id, Permission.BAN_MEMBERS)
    if user_id not in guild.bans:
        raise Refusal(10026)
    guild.bans.remove(user_id)


@route("PATCH", "/channels/{channel_id}")
def rename_thread(server, call, channel_id):
    thread = _channel(server, channel_id, Permission.MANAGE_THREADS)
    if thread.archived and call.body.get("archived") is not False:
        raise Refusal(50083)
    thread.archived = False
    server.rename(thread, call.body["name"])
    return thread.payload()


@route("GET", "/channels/{channel_id}/messages")
def history(server, call, channel_id):
    channel = _channel(server, channel_id)
    if not channel.guild.permissions(server.bot, channel) & Permission.READ_MESSAGE_HISTORY:
        return []
    after, before = int(call.query.get("after", 0)), int(call.query.get("before", 1 << 63))
    found = sorted(identifier for identifier in channel.messages if after < identifier < before)
    limit = int(call.query.get("limit", 50))
    page = found[:limit] if "after" in call.query else found[-limit:]
    return [channel.messages[identifier] for identifier in reversed(page)]


@route("POST", "/channels/{channel_id}/messages")
def send(server, call, channel_id):
    channel = _channel(server, channel_id)
    needed = Permission.SEND_MESSAGES_IN_THREADS if channel.parent else Permission.SEND_MESSAGES
    needed |= Permission.EMBED_LINKS if call.body.get("embeds") else 0
    _channel(server, channel_id, needed | (Permission.ATTACH_FILES if call.files else 0))
    if channel.type == FORUM:
        raise Refusal(50008)
    if channel.guild is None and channel.owner in server.closed_to_direct:
        raise Refusal(50007)
    reference = call.body.get("message_reference") or {}
    reply_to = int(reference.get("message_id", 0))
    if reply_to and reply_to not in channel.messages and reference.get("fail_if_not_exists", True):
        raise Refusal(50035)
    message = fill(server.compose(channel, server.bot, "", reply_to=reply_to), call)
    server.post(channel, message)
    server.show(channel, message, call)
    return message


@route("POST", "/channels/{channel_id}/messages/bulk-delete")
def delete_many(server, call, channel_id):
    channel = _channel(server, channel_id, Permission.MANAGE_MESSAGES)
    messages = [int(message) for message in call.body["messages"]]
    if not 2 <= len(set(messages)) == len(messages) <= 100:
        raise Refusal(50035, "bulk delete takes 2 to 100 different messages")
    if time.time() - seconds(min(messages)) > 14 * 86400:
        raise Refusal(50034)
    for message in messages:
        _delete(server, channel, message)


@route("PATCH", "/channels/{channel_id}/messages/{message_id}")
def edit(server, call, channel_id, message_id):
    return fill(_message(_channel(server, channel_id), message_id), call)


@route("DELETE", "/channels/{channel_id}/messages/{message_id}")
def delete(server, call, channel_id, message_id):
    channel = _channel(server, channel_id)
    if _message(channel, message_id)["author"]["id"] != str(server.bot):
        _channel(server, channel_id, Permission.MANAGE_MESSAGES)
    _delete(server, channel, message_id)
