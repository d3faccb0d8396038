"""/help, /privacy and /forget."""

from bot.core import words
from bot.core.call import Call
from bot.core.menu import COMMANDS
from bot.core.outgoing import Button, Piece, bold
from bot.store import erasing


async def help_(call: Call) -> None:
    t = call.t

    def listing(admin: bool) -> list[str]:
        entries = [entry for entry in COMMANDS.values() if entry.listed and entry.admin == admin]
        return [f"/{entry.name} – {t(entry.description)}" for entry in entries]

    if call.about:
        how, invite = words.conduct(t, call.about.settings), []
    else:
        how = t("Send me any text, and I will check it. To protect a group, add me to it as an admin.")
        invite = [Button(t("Add me to a group"), url=call.desk.port.invite_link)]
    commands: tuple[Piece, ...] = (*listing(admin=False), "", bold(t("For admins")), *listing(admin=True))
    await call.say(words.introduction(t), how, "", *commands, buttons=[invite])


async def privacy(call: Call) -> None:
    t, settings = call.t, call.about.settings if call.about else call.desk.core.defaults
    await call.say(
        bold(t("Privacy")),
        t("I read each message to check it. An ordinary one is only counted: its text is never stored."),
        t(
            "If a message is flagged, removed or reported, I keep its text and the sender's name, encrypted, "
            "for {days} days. A group's admins can change that. Only they see its cases.",
            days=settings.retention_days,
        ),
        t("Nothing that I read is used to train a model."),
        t("/forget erases your stored text and name at once. Your id stays with a strike until it expires."),
    )


async def forget(call: Call) -> None:
    desk, t = call.desk, call.t
    if call.sender.kind == "group":
        await call.remark(t("Send this from your own account."))
        return
    await erasing.forget(desk.store, desk.port.name, call.sender.id, desk.clock())
    for token in [token for token, message in desk.reportable.items() if message.sender.id == call.sender.id]:
        del desk.reportable[token]
    # No count is given: in a group it would tell everyone that this member had cases.
    await call.say(
        t("I have erased any text and name of yours that I had stored. Strikes stay until they expire.")
    )
