"""One period's digest, and the message that tells it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from amhate.verdict import CATEGORIES
from bot.core.i18n import N_, Translator, translator
from bot.core.outgoing import Piece, bold, compose, line
from bot.core.settings import Settings
from bot.core.words import one_line, percent
from bot.digest import dates
from bot.digest.advice import Advice
from bot.digest.figures import Figures
from bot.digest.job import Findings
from bot.digest.period import WEEK
from bot.digest.wording import HEADLINES, NAMES, comparison

_TITLE, _NAME = 60, 24
_MARKS = {"up": "▲ ", "down": "▼ "}
_ACTIONS = {
    "flagged": N_("flagged {n}"),
    "deleted": N_("deleted {n}"),
    "muted": N_("muted {n}"),
    "banned": N_("banned {n}"),
    "failed": N_("failed {n}"),
    "undone": N_("undone {n}"),
    "appealed": N_("appealed {n}"),
}
_ADVICE = {
    ("flag", True): N_(
        "{n} of {total} {category} flags under {value} were dismissed. Flag only from {value}?"
    ),
    ("delete", True): N_(
        "{n} of {total} {category} deletions under {value} were undone. Delete only from {value}?"
    ),
    ("delete", False): N_(
        "Admins upheld {n} of {total} {category} flags from {value} up. Let the bot delete these?"
    ),
}


@dataclass(frozen=True, slots=True, repr=False)
class Digest:
    title: str
    settings: Settings
    figures: Figures
    advice: list[Advice]
    findings: Findings = field(default_factory=Findings)

    def with_findings(self, findings: Findings) -> "Digest":
        return replace(self, findings=findings)

    @property
    def name(self) -> str:
        kind = self.t("Weekly digest") if self.figures.period.days == WEEK else self.t("Daily digest")
        return ": ".join(filter(None, (kind, one_line(self.title, _TITLE))))

    @property
    def t(self) -> Translator:
        return translator(self.settings.language)

    @property
    def dates(self) -> str:
        return dates.span(self.figures.period, self.settings.language)

    @property
    def picture(self) -> bytes | None:
        return self.findings.picture

    @property
    def text(self) -> str:
        return compose(*self.lines()).plain

    def lines(self) -> list[Piece]:
        """The message: is it getting worse, about what, and what needs an admin."""
        if self.figures.quiet:
            return [line(bold(self.name), f" · {self.dates} · {self._quiet()}")]
        lines: list[Piece] = [bold(self.name), self.dates]
        for section in self.sections():
            lines += ["", *section]
        return lines

    def sections(self) -> list[list[Piece]]:
        """The message below its heading."""
        if self.figures.quiet:
            return [[self._quiet()]]
        sections = (self._trend(), self._numbers(), self._phrases(), self._needs())
        return [lines for section in sections if (lines := list(section))]

    def _listed(self, items: Iterable[str]) -> str:
        return ("፣ " if self.settings.language == "am" else ", ").join(items)

    def _quiet(self) -> str:
        told = self.t("Quiet: no hate. Messages: {n}.", n=f"{self.figures.now.messages:,}")
        return f"{told} {self._open()}" if self.figures.open_cases else told

    def _open(self) -> str:
        return self.t("Cases still open: {n} (/queue)", n=f"{self.figures.open_cases:,}")

    def _trend(self) -> Iterator[Piece]:
        t, figures = self.t, self.figures
        yield bold(_MARKS.get(figures.trend(), "") + t(HEADLINES[figures.trend()]))
        yield comparison(figures, t)
        if rising := [t(NAMES[each]) for each in CATEGORIES if figures.trend(each) == "up"]:
            yield t("Up: {categories} hate", categories=self._listed(rising))

    def _numbers(self) -> Iterator[Piece]:
        t, now = self.t, self.figures.now
        positive, neutral = (f"{count / max(1, now.messages):.0%}" for count in (now.positive, now.neutral))
        yield t(
            "Messages: {n} ({positive} positive, {neutral} neutral)",
            n=f"{now.messages:,}",
            positive=positive,
            neutral=neutral,
        )
        kinds = self._listed(f"{t(NAMES[each])} {now.hate[each]:,}" for each in CATEGORIES if now.hate[each])
        yield t("Hateful: {n}", n=f"{now.cases():,}") + (f" ({kinds})" if kinds else "")
        actions = self.figures.actions._asdict()
        if taken := [t(words, n=f"{actions[name]:,}") for name, words in _ACTIONS.items() if actions[name]]:
            yield t("Actions: {actions}", actions=self._listed(taken))

    def _phrases(self) -> Iterator[Piece]:
        if self.findings.phrases:
            yield bold(self.t("Rising phrases"))
        for text, cases, senders, before in self.findings.phrases:
            uses = self.t(
                "{n} cases, {senders} senders; {before} before", n=cases, senders=senders, before=before
            )
            yield f"• «{text}»: {uses}"

    def _needs(self) -> list[Piece]:
        t, figures = self.t, self.figures
        needs = [self._open()] if figures.open_cases else []
        if figures.actions.failed:
            needs.append(t("Some actions failed. Check that the bot may delete and mute."))
        if figures.offenders:
            names = (
                f"{one_line(name or '', _NAME) or t('name erased')} ({n})" for name, n in figures.offenders
            )
            needs.append(t("Repeat offenders: {names}", names=self._listed(names)))
        needs += [
            t(
                _ADVICE[each.step, each.milder],
                n=each.cases,
                total=each.total,
                category=t(NAMES[each.category]),
                value=percent(each.value),
            )
            for each in self.advice
        ]
        return [bold(t("Needs you")), *(f"• {need}" for need in needs)] if needs else []
