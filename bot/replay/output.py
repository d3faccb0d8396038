"""What a replay prints: a line of JSON for each message, or a summary to read."""

import sys
from collections import Counter

from amhate.terminal import json_line, one_line
from bot.core.outgoing import shorten
from bot.core.policy import ACTIONS, Action, Decision
from bot.core.settings import Preset
from bot.core.words import score
from bot.replay.sources import Entry

LISTED = 40
_EXCERPT = 70
_MEANINGS: dict[Action, str] = {
    "allow": "left alone",
    "flag": "left up, with a card for the admins",
    "delete": "removed, with a strike",
    "escalate": "removed, and the sender muted",
}


def print_json(entry: Entry, decision: Decision) -> None:
    message = entry.message
    about = {"id": entry.id, "sender": message.sender.name or None, "text": message.text or message.quoted}
    sys.stdout.write(json_line(about | {"action": decision.action} | decision.verdict.as_dict()) + "\n")


class Summary:
    def __init__(self, preset: Preset) -> None:
        self._preset = preset
        self._actions: Counter[Action] = Counter()
        self._listed: list[str] = []

    def add(self, entry: Entry, decision: Decision) -> None:
        self._actions[decision.action] += 1
        if decision.action != "allow" and len(self._listed) < LISTED:
            message, verdict = entry.message, decision.verdict
            text = message.quoted if decision.source == "quote" else message.text
            said = shorten(": ".join(filter(None, (shorten(message.sender.name, 20), text))), _EXCERPT)
            line = f"{entry.id!s:>7}  {decision.action:<8}  {verdict.category:<9} {score(verdict.hate):>4}  {said}"
            self._listed.append(one_line(line))

    def __str__(self) -> str:
        total = self._actions.total()
        if not total:
            return "The file holds no messages."
        lines = list(self._listed)
        if more := total - self._actions["allow"] - len(lines):
            lines.append(f"{'':>7}  and {more:,} more; --json lists every message")
        lines += [""] * bool(lines)
        lines.append(f"Under the {self._preset} preset, of {total:,} message{'s' * (total != 1)}:")
        for action in ACTIONS:
            count = self._actions[action]
            lines.append(f"{count:>9,} {count / total:>6.1%}  {action:<8}  {_MEANINGS[action]}")
        if self._preset == "review":
            lines.append("This preset removes nothing. Try --preset balanced or --preset strict.")
        return "\n".join(lines)
