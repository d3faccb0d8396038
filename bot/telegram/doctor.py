"""What `amhate-bot doctor` checks on Telegram."""

from collections.abc import Sequence

from telegram import ChatMemberAdministrator
from telegram.constants import ChatType

from bot.core.events import Chat
from bot.core.port import Finding, MovedError, PlatformError, TransientError
from bot.telegram.client import Client, calling

# Under the names that the apps give them.
NEEDED_RIGHTS = {"can_delete_messages": "Delete messages", "can_restrict_members": "Ban users"}


async def examine(client: Client, webhook_url: str | None, groups: Sequence[Chat]) -> list[Finding]:
    if client.bot.can_join_groups is False:
        account = False, f"{client.name} can't be added to groups. Send /setjoingroups to @BotFather."
    else:
        account = True, f"Logged in as {client.name}. Add it to a group: {client.invite_link}"
    findings = [
        Finding("Telegram bot", *account),
        Finding("Telegram updates", *await _delivery(client, webhook_url)),
    ]
    for group in groups:
        findings.append(
            Finding(f"Telegram group {group.title or group.id}", *await _standing(client, group.id))
        )
    return findings


async def _delivery(client: Client, wanted: str | None) -> tuple[bool, str]:
    try:
        with calling():
            info = await client.get_webhook_info()
    except PlatformError as error:
        return False, f"Can't ask how updates are delivered ({error}). Try again."
    waiting = f"Updates waiting: {info.pending_update_count}."
    if info.url and info.url != wanted:
        return False, "A webhook sends them elsewhere. Stop whatever set it, then run `amhate-bot run`."
    if info.url and info.last_error_message and info.pending_update_count:
        return False, (
            f"The webhook is failing ({info.last_error_message}). {waiting} Check that the bot is running"
            " and that telegram.webhook_url leads to telegram.webhook_port."
        )
    return True, f"{'By webhook' if wanted else 'By polling'}. {waiting}"


async def _standing(client: Client, group: int) -> tuple[bool, str]:
    try:
        with calling(group):
            member = await client.get_chat_member(group, client.id)
            kind = (await client.get_chat(group)).type
    except MovedError as moved:
        return await _standing(client, moved.new)
    except TransientError as error:
        return False, f"Can't ask Telegram ({error}). Try again."
    except PlatformError as error:
        return False, f"The bot is not in it ({error}). Add it again: {client.invite_link}"
    if kind == ChatType.CHANNEL:
        return True, "A channel: its posts are flagged, never removed."
    admin = isinstance(member, ChatMemberAdministrator)
    if missing := " and ".join(
        f"“{name}”" for right, name in NEEDED_RIGHTS.items() if not getattr(member, right, False)
    ):
        problem = "It lacks a right" if admin else "It is not an admin, so it may not even see messages"
        return False, f"{problem}. In the group's settings, under Administrators, give it {missing}."
    if kind == ChatType.GROUP:
        return True, "It can delete and ban. To let it mute, make the chat history visible to new members."
    return True, "It can delete, mute and ban."
