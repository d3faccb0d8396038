"""The core's requests as Bot API calls."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from telegram import (
    ChatMember,
    ChatMemberAdministrator,
    ChatMemberRestricted,
    ChatPermissions,
    LinkPreviewOptions,
    ReplyParameters,
)
from telegram.constants import ChatType, MessageLimit
from telegram.error import BadRequest

from bot.core.events import Interaction, Place, Press, Sender
from bot.core.outgoing import Outgoing, units
from bot.core.port import LogProblem, PermanentError, PlatformError, Posted, Right
from bot.telegram.client import Client, calling
from bot.telegram.render import entities, keyboard

NO_PREVIEW = LinkPreviewOptions(is_disabled=True)
# A toast fades in about two seconds. Anything longer waits to be dismissed.
LONGEST_FADING_TOAST = 50


class TelegramPort:
    name = "telegram"
    writes_first = False

    def __init__(self, client: Client) -> None:
        self.client = client

    @property
    def invite_link(self) -> str:
        return self.client.invite_link

    def owns(self, group: int) -> bool:
        return True

    def start_link(self, payload: str) -> str:
        return f"{self.client.link}?start={payload}"

    async def private_chat(self, user: int) -> Place:
        return Place(user)

    async def rights(self, group: int, user: int) -> Right:
        try:
            return _rights(await self._member(group, user))
        except PermanentError as error:
            if error.reason in ("gone", "unreachable"):
                return Right.NONE
        # Telegram promises to describe a member only to a bot that is an admin. Any bot may list the admins.
        admin = (await self._admins(group)).get(user)
        return _rights(admin) if admin else Right.NONE

    async def own_rights(self, group: int) -> Right:
        return _rights(await self._member(group, self.client.id)) & (Right.DELETE | Right.MUTE | Right.BAN)

    async def admins(self, group: int) -> Collection[int]:
        return (await self._admins(group)).keys()

    async def log_problem(self, group: int, chat: int, user: int) -> LogProblem | None:
        if chat > 0:
            return None if chat == user and await self.rights(group, user) else "foreign"
        if chat == group:
            return "public"
        try:
            own = await self._member(chat, self.client.id)
            admins, keepers = [{*await self.admins(each)} - {self.client.id} for each in (group, chat)]
            if user not in admins & keepers:
                return "foreign"
            with calling(chat):
                info = await self.client.get_chat(chat)
                readers = await self.client.get_chat_member_count(chat) - 1
        except PermanentError:
            return "unreachable"
        # Bots can list only a chat's admins, but more members than the group has admins is proof enough.
        if info.username or info.linked_chat_id or keepers - admins or readers > len(admins):
            return "public"
        may_post = "can_post_messages" if info.type == ChatType.CHANNEL else "can_send_messages"
        return None if getattr(own, may_post, True) else "unreachable"

    async def delete(self, group: int, chat: int, ids: Sequence[int]) -> None:
        try:
            with calling(chat):
                if len(ids) == 1:
                    await self.client.delete_message(chat, ids[0])
                else:
                    await self.client.delete_messages(chat, ids)
        except PermanentError as error:
            # Telegram has the same words for a missing right as for a message that is too old.
            if "can't be deleted" in str(error) and chat < 0:
                with suppress(PlatformError):
                    if Right.DELETE not in await self.own_rights(chat):
                        error.reason = "rights"
            raise

    async def mute(self, group: int, user: int, until: float) -> None:
        await self._restrict(group, user, int(until))

    async def unmute(self, group: int, user: int) -> None:
        await self._restrict(group, user, None)

    async def ban(self, group: int, sender: Sender) -> None:
        ban = self.client.ban_chat_sender_chat if sender.kind == "channel" else self.client.ban_chat_member
        with calling(group):
            await ban(group, sender.id)

    async def unban(self, group: int, sender: Sender) -> None:
        with calling(group):
            if sender.kind == "channel":
                await self.client.unban_chat_sender_chat(group, sender.id)
            else:
                await self.client.unban_chat_member(group, sender.id, only_if_banned=True)

    async def leave(self, group: int) -> None:
        with calling(group):
            await self.client.leave_chat(group)

    async def send(self, place: Place, message: Outgoing, answering: int | None = None) -> Posted:
        where: dict[str, Any] = {"message_thread_id": place.topic}
        if answering:
            where["reply_parameters"] = ReplyParameters(answering, allow_sending_without_reply=True)
        with calling(place.chat):
            if file := message.attachment:
                upload = self.client.send_photo if file.picture else self.client.send_document
                fits = units(message.plain) <= MessageLimit.CAPTION_LENGTH
                caption = _caption(message) if fits else {}
                sent = await upload(place.chat, file.content, filename=file.name, **where, **caption)
                if fits:
                    return Posted(place.chat, sent.message_id)
            sent = await self.client.send_message(place.chat, **where, **_text(message))
        return Posted(place.chat, sent.message_id)

    async def edit(self, posted: Posted, message: Outgoing) -> None:
        where: dict[str, Any] = {"chat_id": posted.chat, "message_id": posted.id}
        with calling(posted.chat):
            try:
                try:
                    await self.client.edit_message_text(**where, **_text(message))
                except BadRequest as error:
                    if "no text in the message" not in error.message:
                        raise
                    await self.client.edit_message_caption(**where, **_caption(message))
            except BadRequest as error:
                if "not modified" not in error.message:
                    raise

    async def reply(self, to: Interaction, message: Outgoing) -> None:
        await self.send(to.place, message, to.handle if isinstance(to.handle, int) else None)

    async def update(self, press: Press, message: Outgoing) -> None:
        await self.edit(Posted(press.place.chat, press.message_id), message)

    async def toast(self, press: Press, text: str) -> None:
        # After a restart the press may be too old to answer, which harms nothing.
        with suppress(PermanentError), calling():
            alert = len(text) > LONGEST_FADING_TOAST
            await self.client.answer_callback_query(str(press.handle), text or None, show_alert=alert)

    async def _admins(self, group: int) -> dict[int, ChatMember]:
        with calling(group):
            return {admin.user.id: admin for admin in await self.client.get_chat_administrators(group)}

    async def _member(self, chat: int, user: int) -> ChatMember:
        with calling(chat):
            return await self.client.get_chat_member(chat, user)

    async def _restrict(self, group: int, user: int, until: int | None) -> None:
        """Telegram keeps one status for a member, so a new one would undo an admin's ban or longer mute."""
        with suppress(PermanentError):
            if _outlasts(await self._member(group, user), until):
                return
        permissions = ChatPermissions.no_permissions() if until else ChatPermissions.all_permissions()
        with calling(group):
            await self.client.restrict_chat_member(group, user, permissions, until_date=until)


def _outlasts(member: ChatMember, until: int | None) -> bool:
    if until and isinstance(member, ChatMemberRestricted) and not member.can_send_messages:
        return not 0 < member.until_date.timestamp() < until
    return member.status == ChatMember.BANNED


def _rights(member: ChatMember) -> Right:
    if member.status == ChatMember.OWNER:
        return ~Right.NONE
    if not isinstance(member, ChatMemberAdministrator):
        return Right.NONE
    rights = Right.ADMIN
    if member.can_change_info:
        rights |= Right.CONFIGURE
    if member.can_delete_messages:
        rights |= Right.DELETE | Right.CONFIGURE
    if member.can_restrict_members:
        rights |= Right.MUTE | Right.BAN
    return rights


def _text(message: Outgoing) -> dict[str, Any]:
    return {
        "text": message.plain,
        "entities": entities(message),
        "reply_markup": keyboard(message),
        "link_preview_options": NO_PREVIEW,
    }


def _caption(message: Outgoing) -> dict[str, Any]:
    return {
        "caption": message.plain,
        "caption_entities": entities(message),
        "reply_markup": keyboard(message),
    }
