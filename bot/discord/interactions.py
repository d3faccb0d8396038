"""Slash commands, context menus and presses: acknowledged at once, then put to the core."""

from typing import Any, NamedTuple

import discord
from discord import InteractionResponseType, InteractionType, MessageFlags, Permissions

from bot.core import menu
from bot.core.events import Command, Place, Press, Target
from bot.core.port import Inbox, Right
from bot.discord import Json, rights, translate
from bot.discord.commands import MENUS, TARGETS
from bot.discord.rest import call

MAX_CHOICE = 100


class Token(NamedTuple):
    """What answers an interaction, for 15 minutes."""

    value: str

    def __repr__(self) -> str:
        return "Token()"


class Interactions:
    def __init__(self, client: discord.Client) -> None:
        self._client = client
        self.present: dict[tuple[int, int], Right] = {}
        """The rights of each (guild, user) being served, as their interaction stated them."""

    async def serve(self, data: Json, inbox: Inbox) -> None:
        """Raises if Discord refuses the acknowledgement: the person was then told that nothing happened."""
        kind = data["type"]
        if kind == InteractionType.autocomplete.value:
            return await self._respond(
                data, InteractionResponseType.autocomplete_result, _choices(data["data"])
            )
        if kind == InteractionType.component.value:
            await self._respond(data, InteractionResponseType.deferred_message_update, None)
        elif kind == InteractionType.application_command.value:
            ephemeral = {"flags": MessageFlags.ephemeral.flag}
            await self._respond(data, InteractionResponseType.deferred_channel_message, ephemeral)
        else:
            return None
        guild = self._client.get_guild(int(data.get("guild_id") or 0))
        event = _event(guild, data)
        key = (guild.id if guild else 0, event.sender.id)
        if guild:
            self.present[key] = _rights(guild, event.sender.id, data["member"])
        try:
            return await inbox.handle([event])
        finally:
            self.present.pop(key, None)

    async def _respond(self, data: Json, kind: InteractionResponseType, answer: Json | None) -> None:
        body = {"type": kind.value} | ({"data": answer} if answer else {})
        path = "/interactions/{webhook_id}/{webhook_token}/callback"
        await call(self._client.http, "POST", path, body, webhook_id=data["id"], webhook_token=data["token"])


def _rights(guild: discord.Guild, user: int, member: Json) -> Right:
    by_role = rights.held(guild, user, map(int, member["roles"]))
    # The stated permissions are the channel's, where one can be given Manage Messages and nowhere else.
    stated = int(member.get("permissions", 0)) & ~Permissions.manage_messages.flag
    return rights.granted(by_role | stated)


def _choices(asked: Json) -> Json:
    typed = next((str(option["value"]) for option in asked["options"] if option.get("focused")), "")
    found = [choice for choice in menu.complete(asked["name"], typed) if len(choice) <= MAX_CHOICE]
    return {"choices": [{"name": choice, "value": choice} for choice in found]}


def _event(guild: discord.Guild | None, data: Json) -> Command | Press:
    asked, member = data["data"], data.get("member")
    channel = int(data.get("channel_id") or data["channel"]["id"])
    shared: dict[str, Any] = {
        "sender": translate.sender(guild, member["user"] if member else data["user"], member),
        "group": guild and translate.chat(guild),
        "place": Place(channel),
        "private": True,
        "handle": Token(data["token"]),
    }
    if "custom_id" in asked:
        return Press(**shared, data=asked["custom_id"], message_id=int(data.get("message", {}).get("id", 0)))
    args, target, about = "", None, None
    for option in asked.get("options") or ():
        if option["name"] in TARGETS:
            target = Target(TARGETS[option["name"]], int(option["value"]))
        else:
            args = str(option["value"]).strip()
    if guild and "target_id" in asked:
        about = translate.pointed_at(guild, asked["resolved"]["messages"][asked["target_id"]])
    return Command(
        **shared,
        name=MENUS.get(asked["name"], asked["name"]),
        args=args,
        target=target,
        reply_to=about,
        sections=translate.sections(guild, channel) if guild else (),
    )
