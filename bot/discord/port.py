"""What the core asks of a platform, as calls to Discord."""

import secrets
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import discord

from bot.core.events import Interaction, Place, Press, Sender
from bot.core.outgoing import Outgoing, compose
from bot.core.port import LogProblem, PermanentError, Posted, Right, TransientError
from bot.discord import Json, render, rights, translate
from bot.discord.client import Client
from bot.discord.interactions import Interactions, Token
from bot.discord.rest import MEMBER, MESSAGES, call, sorted_errors

REASON = "amhate: hate speech"
"""Shown in the server's audit log."""

CHANNEL = "/channels/{channel_id}"
BULK_DELETE = MESSAGES + "/bulk-delete"
MESSAGE = MESSAGES + "/{message_id}"
BAN = "/guilds/{guild_id}/bans/{user_id}"
ANSWERS = "/webhooks/{webhook_id}/{webhook_token}"


class DiscordPort:
    name = "discord"
    writes_first = True

    def __init__(self, client: Client) -> None:
        self.client = client
        self.interactions = Interactions(client)

    @property
    def invite_link(self) -> str:
        return rights.invite_link(self.client)

    def owns(self, group: int) -> bool:
        return self.client.owns(group)

    def start_link(self, payload: str) -> None:
        return None

    async def rights(self, group: int, user: int) -> Right:
        if (stated := self.interactions.present.get((group, user))) is not None:
            return stated
        try:
            guild = await self._guild(group)
            roles = [] if user == guild.owner_id else await self._roles(group, user)
        except PermanentError as error:
            if error.reason == "refused":
                raise
            return Right.NONE
        return rights.granted(rights.held(guild, user, roles))

    async def own_rights(self, group: int) -> Right:
        me = await self.client.own_member(await self._guild(group))
        return rights.granted(me.guild_permissions.value) & (Right.DELETE | Right.MUTE | Right.BAN)

    async def admins(self, group: int) -> Collection[int]:
        """Listing members takes a privileged intent. Every message says whether its sender is an admin."""
        return list(filter(None, [(await self._guild(group)).owner_id]))

    async def log_problem(self, group: int, chat: int, user: int) -> LogProblem | None:
        guild = await self._guild(group)
        if problem := rights.log_problem(guild, chat, await self.client.own_member(guild)):
            return problem
        for reader in set(rights.let_in(guild, chat)) - {self.client.own_id, guild.owner_id}:
            # Someone who has left reads nothing.
            with suppress(PermanentError):
                member = await self._call("GET", MEMBER, guild_id=group, user_id=reader)
                sender = translate.sender(guild, member["user"], member)
                if sender.kind == "member" and not sender.admin:
                    return "public"
        return None

    async def private_chat(self, user: int) -> Place:
        channel = await self._call("POST", "/users/@me/channels", {"recipient_id": str(user)})
        return Place(int(channel["id"]))

    async def delete(self, group: int, chat: int, ids: Sequence[int]) -> None:
        """A negative id is a thread's title. The thread's own id is its title and any first message."""
        messages = [str(each) for each in ids if each > 0]
        titled = chat in ids or len(messages) < len(ids)
        try:
            if len(messages) > 1:
                await self._call("POST", BULK_DELETE, {"messages": messages}, reason=REASON, channel_id=chat)
            elif messages:
                await self._call("DELETE", MESSAGE, reason=REASON, channel_id=chat, message_id=messages[0])
        except PermanentError as error:
            if error.reason == "gone" and len(messages) > 1:
                # That one is gone says nothing of the rest.
                raise PermanentError(str(error)) from None
            if not (titled and error.reason == "gone"):
                raise
        if titled:
            await self._blank_title(chat)

    async def mute(self, group: int, user: int, until: float) -> None:
        body = {"communication_disabled_until": datetime.fromtimestamp(until, UTC).isoformat()}
        await self._punish(Right.MUTE, "PATCH", MEMBER, body, group, user)

    async def unmute(self, group: int, user: int) -> None:
        await self._call(
            "PATCH", MEMBER, {"communication_disabled_until": None}, guild_id=group, user_id=user
        )

    async def ban(self, group: int, sender: Sender) -> None:
        await self._punish(Right.BAN, "PUT", BAN, {"delete_message_seconds": 0}, group, sender.id)

    async def unban(self, group: int, sender: Sender) -> None:
        await self._call("DELETE", BAN, {}, guild_id=group, user_id=sender.id)

    async def leave(self, group: int) -> None:
        await self._call("DELETE", "/users/@me/guilds/{guild_id}", guild_id=group)

    async def send(self, place: Place, message: Outgoing, **extra: object) -> Posted:
        # The library repeats a call after a 5xx, and by the nonce Discord posts it only once.
        body = render.payload(message) | {"nonce": secrets.token_hex(12), "enforce_nonce": True} | extra
        sent = await self._call("POST", MESSAGES, body, attachment=message.attachment, channel_id=place.chat)
        return Posted(place.chat, int(sent["id"]))

    async def edit(self, posted: Posted, message: Outgoing) -> None:
        ids = {"channel_id": posted.chat, "message_id": posted.id}
        await self._call("PATCH", MESSAGE, render.payload(message), attachment=message.attachment, **ids)

    async def reply(self, to: Interaction, message: Outgoing) -> None:
        if isinstance(to.handle, Token):
            await self._answer(to, "POST", ANSWERS, render.payload(message, ephemeral=True), message)
        else:
            reference = {"message_id": str(to.handle), "fail_if_not_exists": False}
            await self.send(to.place, message, message_reference=reference)

    async def update(self, press: Press, message: Outgoing) -> None:
        await self._answer(press, "PATCH", ANSWERS + "/messages/@original", render.payload(message), message)

    async def toast(self, press: Press, text: str) -> None:
        if text:
            await self.reply(press, compose(text))

    async def _call(self, method: str, path: str, body: object = None, **options: Any) -> Any:
        return await call(self.client.http, method, path, body, **options)

    async def _answer(self, to: Interaction, method: str, path: str, body: Json, message: Outgoing) -> None:
        assert isinstance(to.handle, Token)
        ids = {"webhook_id": self.client.application_id, "webhook_token": to.handle.value}
        await self._call(method, path, body, attachment=message.attachment, **ids)

    async def _blank_title(self, thread: int) -> None:
        """Deleting the thread would take other people's messages with it."""
        body = {"name": translate.BLANK_TITLE, "archived": False}
        try:
            await self._call("PATCH", CHANNEL, body, reason=REASON, channel_id=thread)
        except TransientError as error:
            # Renaming can be limited for minutes, and the core would hold all the server's deletions as long.
            raise TransientError(str(error)) from None
        except PermanentError as error:
            # As `rights` it would fail the whole batch, and send the admins after the wrong permission.
            raise PermanentError(str(error)) from None

    async def _guild(self, group: int) -> discord.Guild:
        """From the cache. Another process's is fetched, and comes without its channels."""
        if not self.owns(group):
            with sorted_errors():
                return await self.client.fetch_guild(group, with_counts=False)
        guild = self.client.get_guild(group)
        if guild and (guild.roles or not guild.unavailable):
            return guild
        if guild or self.client.shard_of(group) not in self.client.up:
            # While starting it is a moment away, and each restart shouldn't double a job's back-off.
            wait = None if self.client.is_ready() else 1
            raise TransientError("the gateway hasn't sent the server yet", wait)
        raise PermanentError("the bot is not in the server", "unreachable")

    async def _roles(self, group: int, user: int) -> list[int]:
        member = await self._call("GET", MEMBER, guild_id=group, user_id=user)
        return [int(role) for role in member["roles"]]

    async def _punish(self, right: Right, method: str, path: str, body: Json, group: int, user: int) -> None:
        try:
            await self._call(method, path, body, reason=REASON, guild_id=group, user_id=user)
        except PermanentError as error:
            # Discord gives the same error for a missing permission and for a member who outranks the bot.
            if error.reason == "rights" and right in await self.own_rights(group):
                raise PermanentError("the member's role is not below the bot's") from None
            raise
