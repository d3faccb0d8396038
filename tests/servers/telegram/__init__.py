"""A loopback stand-in for Telegram's Bot API."""

from tests.servers.telegram.server import TelegramServer

__all__ = ["TelegramServer"]
