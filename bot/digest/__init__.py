"""The digest: what changed in a group, about what, and what needs its admins."""

from typing import TYPE_CHECKING

from bot.digest.period import Period

if TYPE_CHECKING:
    from bot.core.app import Core
    from bot.core.outgoing import Outgoing
    from bot.store.groups import Group


async def on_demand(core: "Core", group: "Group", args: str) -> "Outgoing":
    """Answers `/digest`."""
    # Imported here because the drawing process loads this package too, and needs no database.
    from bot.digest.ask import answer

    return await answer(core, group, args)


async def again(core: "Core", group: "Group", period: str) -> "Outgoing":
    """Makes a scheduled digest anew, from what `Period.written` gave."""
    from bot.digest.ask import in_turn

    return await in_turn(core, group, Period.read(period))
