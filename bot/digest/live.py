"""A digest for a running bot: made off the event loop, and sent with its buttons."""

from typing import TYPE_CHECKING

from amhate.operating import OperatingPoints
from bot.core import buttons, words
from bot.core.outgoing import Attachment, Outgoing, compose
from bot.digest.digest import Digest
from bot.digest.gather import gather, job_for
from bot.digest.period import Period
from bot.digest.studio import Studio
from bot.store.database import Store
from bot.store.groups import Group

if TYPE_CHECKING:
    from bot.core.app import Core


async def message(core: "Core", group: Group, period: Period, studio: Studio) -> Outgoing:
    digest = await make(core.store, group, core.points, period, studio)
    t = digest.t
    watch = [
        await core.offer_watch(group, phrase.text, t("Watch «{phrase}»", phrase=phrase.text))
        for phrase in digest.findings.phrases
    ]
    apply = [
        buttons.apply_threshold(
            group.id,
            each.category,
            each.step,
            each.value,
            t(
                "Apply: {category}, {step} from {value}",
                category=t(words.SHORT_CATEGORIES[each.category]),
                step=t(words.STEPS[each.step]),
                value=words.percent(each.value),
            ),
        )
        for each in digest.advice
    ]
    picture = Attachment("digest.png", digest.picture, picture=True) if digest.picture else None
    return compose(*digest.lines(), buttons=buttons.rows([*watch, *apply], 1), attachment=picture)


async def make(store: Store, group: Group, points: OperatingPoints, period: Period, studio: Studio) -> Digest:
    digest = await store.read(gather, store.vault, group, points, period)
    if digest.figures.quiet:
        return digest
    await studio.start()
    job = await store.read(job_for, store.vault, group, digest.figures)
    return digest.with_findings(await studio.examine(job))
