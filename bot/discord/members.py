"""Looks up a sender's roles, which only the gateway's messages come with."""

import discord

from bot.core.events import Message
from bot.core.port import PermanentError
from bot.discord import Json, translate
from bot.discord.client import Client
from bot.discord.rest import MEMBER, call


async def look_up(client: Client, guild: int, user: str) -> Json:
    """Someone who has left has no roles."""
    try:
        member: Json = await call(client.http, "GET", MEMBER, guild_id=guild, user_id=user)
    except PermanentError:
        return {"roles": [], "user": {"id": user}}
    return member


async def old_message(
    client: Client, guild: discord.Guild, data: Json, members: dict[str, Json], *, edited: bool = False
) -> Message | None:
    """A message from the history, given the members looked up so far. A command in it is too old to answer."""
    if not translate.is_spoken(data, client.own_id):
        return None
    user = data["author"]
    if user["id"] not in members and not (user.get("bot") or "member" in data):
        members[user["id"]] = await look_up(client, guild.id, user["id"])
    at = translate.changed_at(data) if edited else translate.made_at(int(data["id"]))
    return translate.message(guild, {"member": members.get(user["id"]), **data}, at, edited=edited)
