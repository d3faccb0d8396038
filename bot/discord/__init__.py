"""The Discord adapter. discord.py keeps the connections, rate limits and guild cache; events stay as JSON."""

from typing import Any

Json = dict[str, Any]
