"""/check, and members' reports."""

import secrets

from sqlalchemy import Connection

from amhate.errors import AmhateError
from amhate.verdict import Verdict
from bot.core import buttons, words
from bot.core.call import Call
from bot.core.casework import Casework
from bot.core.events import Command, Message
from bot.core.outgoing import bold
from bot.core.policy import Decision
from bot.core.reading import NOTHING, without_allowed
from bot.core.settings import Settings
from bot.store import cases, groups
from bot.store.cases import Case


def _settings(call: Call) -> Settings:
    return call.about.settings if call.about else call.desk.core.defaults


async def _judge(call: Call, message: Message) -> Verdict:
    (reading,) = await call.desk.core.reader.read([(message, _settings(call))])
    only_quotes = reading.own == (NOTHING,) and reading.quoted
    return only_quotes or max(reading.own, key=lambda verdict: verdict.hate)


async def check(call: Call) -> None:
    t = call.t
    message = call.event.reply_to if isinstance(call.event, Command) else None
    if not call.args and not message:
        await call.say(t("Reply to a message with /check, or write /check and then the text."))
        return
    if call.desk.core.reader.outage:
        await call.say(t("I can't check messages just now. Please try again later."))
        return
    if message and not (call.args or message.text or message.quoted):
        await call.say(t("That message has no text, and I can only read text."))
        return
    verdict, about_reply = await _verdict(call, message)
    offer = []
    if message and about_reply and call.about:
        call.desk.reportable[token := secrets.token_hex(8)] = message
        offer = [buttons.make(t("Report to admins"), "report", token)]
    if not verdict.judged:
        text = t("I can't judge this: it isn't in a language that I cover (Amharic, English or Afaan Oromo).")
        await call.say(text, buttons=[offer])
        return
    await call.say(
        t("About the message that you replied to:") if about_reply and call.args else None,
        bold(_in_plain_words(call, verdict)),
        t(
            "Hate score: {score}. This is a machine's estimate, and it can be wrong.",
            score=words.score(verdict.hate),
        ),
        buttons=[offer],
    )


async def _verdict(call: Call, replied: Message | None) -> tuple[Verdict, bool]:
    """The verdict to tell, and whether it is on the message replied to."""
    if replied and not call.args:
        return await _judge(call, replied), True
    (typed,) = await call.desk.core.reader.classify([without_allowed(call.args, _settings(call))])
    # "/check is this hate?" under a hateful message must not be answered with "no".
    if replied and typed.hate < _level(call) <= (other := await _judge(call, replied)).hate:
        return other, True
    return typed, False


def _level(call: Call) -> float:
    """The model's own, so that an answer doesn't give away a group's thresholds or bend with them."""
    return call.desk.core.points.levels["balanced"].flag


def _in_plain_words(call: Call, verdict: Verdict) -> str:
    t, category = call.t, words.category(call.t, verdict.category)
    if verdict.hate >= _level(call):
        return "🚩 " + t("This looks like {category}.", category=category)
    if verdict.label == "offensive":
        return "😠 " + t("This looks rude, but not like hate of a political, religious or ethnic group.")
    if verdict.label.endswith("hate"):
        return "🤔 " + t("I am not sure. This might be {category}.", category=category)
    return "✅ " + t("This does not look like hate speech.")


def _supersedes(earlier: Case, fingerprint: bytes | None, verdict: Verdict) -> bool:
    """Whether a report replaces a message's case. Editing hate away and reporting the rest must not."""
    if earlier.removed:
        return False
    if earlier.status == "open":
        return earlier.fingerprint != fingerprint and verdict.hate >= earlier.score
    return earlier.fingerprint != fingerprint or earlier.status == "expired"


async def report(call: Call) -> None:
    desk, t = call.desk, call.t
    message = call.event.reply_to if isinstance(call.event, Command) else desk.reportable.get(call.args)
    if (
        not message
        or not call.about
        or message.group.id not in {call.about.chat_id, call.about.former_chat_id}
    ):
        raise AmhateError(t("To report a message, reply to it in its group with /report."))
    if not desk.reports.admit(call.sender.id):
        raise AmhateError(t("You have made several reports just now. Please wait a few minutes."))
    verdict, group = await _judge(call, message), call.group

    def write(db: Connection) -> bool:
        work = Casework(db, desk.vault, group, desk.clock())
        earlier, fingerprint = work.find(message), work.fingerprint(message)
        if cases.is_cleared(db, group.id, fingerprint):
            return False
        if earlier is None or _supersedes(earlier, fingerprint, verdict):
            case = work.open(message, Decision("flag", verdict, "report"), earlier)
            groups.record(db, group.id, work.now, None, "report", case.id)
        elif earlier.reported_at is None:
            earlier.reported_at = work.now
            work.save(earlier)
        return True

    if await desk.store.write(write):
        await call.remark(t("Thank you. The admins will look at it."))
    else:
        await call.remark(t("The admins have already looked at that text."))
