"""The commands, as the adapters register them. Descriptions go through a translator."""

from typing import Literal, NamedTuple

from bot.core.i18n import N_


class Entry(NamedTuple):
    name: str
    description: str
    admin: bool = True
    argument: str | None = None
    """What the optional free text is, for platforms that name it."""
    targets: tuple[Literal["member", "role", "section"], ...] = ()
    """What it can be pointed at, for platforms with pickers."""
    listed: bool = True


COMMANDS = {
    entry.name: entry
    for entry in (
        Entry("check", N_("Check a message for hate speech"), admin=False, argument="text"),
        Entry("report", N_("Reply with this to report a message to the admins"), admin=False),
        Entry("appeal", N_("Appeal the removal of your message"), admin=False),
        Entry("help", N_("What the bot does"), admin=False),
        Entry("privacy", N_("What the bot keeps, and for how long"), admin=False),
        Entry("forget", N_("Erase your stored messages and name"), admin=False),
        Entry("start", N_("What the bot does"), admin=False, listed=False),
        Entry("settings", N_("Show or change the settings"), argument="change"),
        Entry("queue", N_("Review the open cases")),
        Entry("history", N_("Show a member's cases and strikes"), targets=("member",)),
        Entry("stats", N_("Show the last 30 days in figures")),
        Entry("digest", N_("Show the digest of a week"), argument="week"),
        Entry("audit", N_("Show which admin changed or decided what")),
        Entry("export", N_("Get the cases as a spreadsheet")),
        Entry("log", N_("Choose where the cards go"), argument="where", targets=("section",)),
        Entry("trust", N_("Stop checking a member or role"), targets=("member", "role")),
        Entry("exempt", N_("Stop checking a channel or topic"), targets=("section",)),
        Entry("watch", N_("Always flag a word or phrase"), argument="phrase"),
        Entry("allow", N_("Never hold a word or phrase against anyone"), argument="phrase"),
    )
}


def complete(command: str, typed: str) -> list[str]:
    """Up to 25 ways to finish a command's free text. It reads no group's data, so anyone may see them."""
    from bot.core.fields import completions

    options = completions(typed) if command == "settings" else ["off"] if command == "log" else []
    return [option for option in options if all(word in option.lower() for word in typed.lower().split())][
        :25
    ]
