"""The library's client, and what its errors mean to the core."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import cast

from telegram import Bot
from telegram.error import (
    BadRequest,
    ChatMigrated,
    EndPointNotFound,
    Forbidden,
    InvalidToken,
    RetryAfter,
    TelegramError,
)

from amhate.errors import AmhateError
from bot.core.port import MovedError, PermanentError, PlatformError, Refusal, TransientError
from bot.telegram.texts import Json
from bot.telegram.transport import TIMEOUT_SECONDS, Transport

UPDATE_KINDS = (
    "message", "edited_message", "channel_post", "edited_channel_post",
    "callback_query", "my_chat_member", "chat_member",
)  # fmt: skip
POLL_SECONDS = 25
FIRST_PAUSE_SECONDS = 0.1
LONGEST_PAUSE_SECONDS = 15.0

# Telegram names the cause of a 400 only in words. The first of these that it holds decides.
REFUSALS: tuple[tuple[str, Refusal], ...] = (
    ("chat not found", "unreachable"),
    ("chat_write_forbidden", "unreachable"),
    ("channel_private", "unreachable"),
    ("rights to send", "unreachable"),
    ("need administrator rights", "unreachable"),
    ("message to delete not found", "gone"),
    ("message to edit not found", "gone"),
    ("user not found", "gone"),
    ("member not found", "gone"),
    ("participant_id_invalid", "gone"),
    ("user_not_participant", "gone"),
    ("query is too old", "gone"),
    ("not enough rights", "rights"),
    ("chat_admin_required", "rights"),
)


class TokenError(AmhateError):
    def __init__(self) -> None:
        super().__init__(
            "Telegram rejected the token. Copy it again from @BotFather into AMHATE_TELEGRAM__TOKEN"
            " or telegram.token."
        )


class RevokedError(TransientError):
    """The token has stopped working."""


class Client(Bot):
    __slots__ = ()

    def __init__(self, token: str, api_url: str) -> None:
        # The library logs the token and whole messages, even at ERROR. Its failures reach us as exceptions.
        logging.getLogger("telegram").setLevel(logging.CRITICAL)
        # Without this it gives a deprecation warning for every 429.
        os.environ["PTB_TIMEDELTA"] = "true"
        super().__init__(
            token, f"{api_url}/bot", request=Transport(api_url), get_updates_request=Transport(api_url)
        )

    @property
    def invite_link(self) -> str:
        """Adds the bot to a group with just the rights that it needs."""
        return f"{self.link}?startgroup&admin=delete_messages+restrict_members"

    async def raw_updates(self, offset: int | None) -> list[Json]:
        """Like `get_updates`, but as JSON: building the library's objects costs more than judging does."""
        query = {"offset": offset, "timeout": POLL_SECONDS, "allowed_updates": UPDATE_KINDS}
        updates = await self._post("getUpdates", query, read_timeout=POLL_SECONDS + TIMEOUT_SECONDS)
        return cast("list[Json]", updates)


@contextmanager
def calling(chat: int = 0) -> Iterator[None]:
    """Raises the core's errors in place of the library's, for calls about `chat`."""
    try:
        yield
    except TelegramError as error:
        raise sort(error, chat) from None
    except (AttributeError, KeyError, TypeError) as error:
        # How the library meets an answer that lacks a field.
        raise PermanentError(f"the answer can't be read ({type(error).__name__})") from None


def sort(error: TelegramError, chat: int = 0) -> PlatformError:
    """Whether a failure is worth another try, in words that are safe to log."""
    if isinstance(error.__cause__, TelegramError):
        # A page from a proxy. The library quotes it, and it may hold the address, and so the token.
        return TransientError("the answer did not come from the Bot API")
    match error:
        case ChatMigrated():
            return MovedError(chat, error.new_chat_id)
        case RetryAfter():
            return TransientError(error.message, cast("timedelta", error.retry_after).total_seconds())
        case EndPointNotFound():
            return PermanentError(error.message)
        case InvalidToken():
            # Receiving ends on this too. What is in the outbox should wait for the new token, not fail.
            return RevokedError("Telegram rejected the token")
        case Forbidden():
            return PermanentError(error.message, "unreachable")
        case BadRequest():
            said = error.message.lower()
            return PermanentError(
                error.message, next((why for words, why in REFUSALS if words in said), "refused")
            )
    return TransientError(error.message)


def pause_after(error: PlatformError, failures: int) -> float:
    """Seconds to wait before connecting again: what Telegram asks for, or longer after each failure."""
    asked = error.retry_after if isinstance(error, TransientError) else None
    return asked or min(LONGEST_PAUSE_SECONDS, FIRST_PAUSE_SECONDS * 2.0 ** min(failures, 16))
