"""A group's past, written straight into a real store."""

import random
from datetime import date, datetime, time, timedelta
from itertools import count

from bot.core.settings import Settings
from bot.store import cases, groups, tables
from bot.store.cases import Case, Evidence
from bot.store.sql import upsert

MONDAY = date(2026, 11, 2)

WORDS = "ከሀዲ ሌባ ባንዳ ጠላት ውሸታም ይውጡ ይጥፉ አረመኔ ዘራፊ ደጋፊዎች ከተማ ሀገር መንግስት ህዝብ ተላላኪ leba traitor".split()  # noqa: SIM905


def chatter(dice, words=WORDS):
    return " ".join(dice.choices(words, k=dice.randint(3, 9)))


class History:
    def __init__(self, store, chat_id=-100, title="ሰፈራችን", platform="telegram", first=MONDAY, **settings):
        self.store, self.ids, self.dice = store, count(10**6), random.Random(0)
        self.settings = Settings(**settings)
        with store.engine.begin() as db:
            self.group = groups.join(db, store.vault, platform, chat_id, title, self.settings, self.at(first))

    def at(self, day, hour=12, minute=0):
        return datetime.combine(day, time(hour, minute), self.settings.zone).timestamp()

    def messages(self, day, number, positive=0, neutral=0):
        row = {"messages": number, "positive": positive, "neutral": neutral, "offensive": 0, "hate": 0}
        with self.store.engine.begin() as db:
            upsert(db, tables.counts, [{"group_id": self.group.id, "day": day, **row}], "add")

    def cases(self, day, number=1, *, text="", name=None, **fields):
        """Cases of random words after `text`, each from a new sender unless `sender_id` is given."""
        with self.store.engine.begin() as db:
            for _ in range(number):
                message = next(self.ids)
                case = {
                    "sender_id": message,
                    "category": "racist",
                    "score": 0.9,
                    "action": "flag",
                } | fields
                evidence = Evidence(text=f"{text} {chatter(self.dice)}", name=name or f"Member {message}")
                place = {"group_id": self.group.id, "chat_id": self.group.chat_id, "message_id": message}
                cases.save(
                    db,
                    self.store.vault,
                    Case(**place, created_at=self.at(day), day=day, evidence=evidence, **case),
                )

    def weeks(self, number, start=MONDAY, messages=200, hate=2):
        """Steady weeks, with so many messages and removed cases a day."""
        for day in (start + timedelta(days) for days in range(7 * number)):
            self.messages(day, messages, messages // 4, messages // 2)
            self.cases(day, hate, action="delete", status="handled", removal="done")
