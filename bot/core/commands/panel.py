"""/settings: a panel of buttons. Each button does what typing its words after the command would."""

import re
from collections.abc import Callable

from amhate.errors import AmhateError
from amhate.verdict import CATEGORIES, Category
from bot.core import buttons, fields, words
from bot.core.call import Call
from bot.core.fields import FIELDS
from bot.core.greeting import greeting, missing_rights
from bot.core.i18n import N_
from bot.core.outgoing import Button, Outgoing, Text, bold, code, compose, line
from bot.core.settings import PRESETS, STEPS, Preset, Settings, Step
from bot.store.groups import Group

_SYNONYMS = {
    "ethnic": "racist",
    "lang": "language",
    "zone": "timezone",
    "tz": "timezone",
    "strike": "strikes",
}
_FILLERS = {"set", "threshold", "thresholds", "hate", "home", "to", "limit", "length"}
_MAX_TYPED = 200
_IN_BRIEF: dict[Preset, str] = {
    "review": N_("only flags"),
    "balanced": N_("removes religious and racist hate, flags political"),
    "strict": N_("removes all three, at lower scores"),
}


def _parse(args: str) -> tuple[str | None, Category | None, Step | None, str]:
    """A field, or a category and a step in either order, and then the value."""
    spaced = re.sub(r"(?<=[a-z])[.](?=[a-z])|=|_(?=hate)", " ", args[:_MAX_TYPED].lower())
    typed = [_SYNONYMS.get(word, word) for word in spaced.split() if word not in _FILLERS]
    if typed[1:] and typed[1] in FIELDS:  # "digest day", "strike expiry", "time zone"
        typed = typed[1:]
    if typed and typed[0] in PRESETS:
        typed = ["preset", *typed]
    if typed and typed[0] in FIELDS:
        return typed[0], None, None, " ".join(typed[1:])
    category = next((each for each in CATEGORIES if each in typed[:2]), None)
    step = next((each for each in STEPS if each in typed[:2]), None)
    return None, category, step, " ".join(word for word in typed if word not in {category, step})


async def _change(call: Call) -> Outgoing:
    """Makes the change that the arguments name, if any, and gives the page to show next."""
    t, points = call.t, call.desk.core.points
    name, category, step, value = _parse(call.args)

    async def commit(what: str, change: Callable[[Settings], Settings]) -> None:
        def edit(group: Group) -> None:
            group.settings = change(group.settings)

        await call.desk.core.groups.change(call.group, edit, call.sender.id, what, f"= {value}")
        call.toast = call.t("Saved.")

    if name and value:
        await commit(name, lambda settings: fields.change(t, settings, name, value))
        return _home(call)
    if step and value and (category or " " not in value):

        def set_threshold(settings: Settings) -> Settings:
            for each in [category] if category else CATEGORIES:
                settings = fields.change_threshold(t, settings, points, each, step, value)
            return settings

        await commit(f"{category or 'every'} {step}", set_threshold)
        return _category_page(call, category) if category else _home(call)
    if value or (step and not category):
        raise AmhateError(
            t(
                "I don't know that setting. "
                "Try /settings, /settings strict, or /settings religious delete 80%."
            )
        )
    if category:
        return _step_page(call, category, step) if step else _category_page(call, category)
    return _field_page(call, name) if name else _home(call)


async def settings(call: Call) -> None:
    page = await _change(call)
    call.toast = ""
    await (call.show(page) if call.args else call.reply(page))


async def apply(call: Call) -> None:
    """A digest's advice. The digest itself stays as it is."""
    await call.reply(await _change(call))


async def greet_in(call: Call) -> None:
    """The language button under the greeting."""
    call.args = f"language {call.args}"
    await _change(call)
    call.toast = ""
    call.committed.set()
    await call.show(greeting(call.desk, call.group, await missing_rights(call.desk, call.group)))


def _button(call: Call, label: str, *args: str, chosen: bool = False) -> Button:
    return buttons.make(f"✓ {label}" if chosen else label, "settings", call.group.id, *args)


def _heading(call: Call, title: str) -> Text:
    return line(bold(title), f" · {words.title(call.group)}", f" · ✓ {call.toast}" if call.toast else "")


def _home(call: Call) -> Outgoing:
    t, current = call.t, call.group.settings

    def levels(category: Category) -> str:
        numbers = zip(STEPS, current.levels(category, call.desk.core.points), strict=True)
        said = ", ".join(
            f"{t(words.STEPS[step]).lower()} {fields.level(t, value).lower()}" for step, value in numbers
        )
        return f"{t(words.SHORT_CATEGORIES[category])}: {said}"

    others = {name: field for name, field in FIELDS.items() if name != "preset"}
    return compose(
        _heading(call, t("Settings")),
        *(
            line("✓ " if each == current.preset else "○ ", bold(t(words.PRESETS[each])), f": {t(brief)}")
            for each, brief in _IN_BRIEF.items()
        ),
        t("Some thresholds are set by hand. Choosing a preset resets them.") if current.thresholds else None,
        "",
        t("The hate scores from which I act:"),
        *map(levels, CATEGORIES),
        "",
        *(
            f"{t(field.label)}: {field.show(t, getattr(current, field.attribute))}"
            for field in others.values()
        ),
        buttons=[
            [_button(call, t(words.PRESETS[each]), each, chosen=each == current.preset) for each in PRESETS],
            [_button(call, t(words.SHORT_CATEGORIES[each]), each) for each in CATEGORIES],
            *buttons.rows([_button(call, t(field.label), name) for name, field in others.items()], 3),
        ],
    )


def _field_page(call: Call, name: str) -> Outgoing:
    t, field = call.t, FIELDS[name]
    current = getattr(call.group.settings, field.attribute)
    values = {option: field.read(option.lower()) for option in field.options}
    choices = [
        _button(call, field.show(t, value), name, option, chosen=value == current)
        for option, value in values.items()
    ]
    return compose(
        _heading(call, t(field.label)),
        t(fields.HINTS[name]) if name in fields.HINTS else None,
        t("Now: {value}", value=field.show(t, current)),
        line(t("You can also type a value:"), " ", code(f"/settings {name} {field.options[1]}"))
        if field.limits
        else None,
        buttons=buttons.rows([*choices, _button(call, t("Back"), "home")], 5 if len(choices) > 14 else 3),
    )


def meaning(call: Call, threshold: float) -> str:
    """What a threshold catches and costs, as measured for this model."""
    t = call.t
    if threshold > 1:
        return t("Off")
    point = call.desk.core.points.at(threshold)
    caught, wrong = round(10 * point.caught), round(1000 * point.false_alarms)
    return "{} – {}; {}".format(
        words.percent(threshold),
        t("catches about {count} in 10", count=caught) if caught else t("catches under 1 in 10"),
        t("wrongly hits about {count} in 1,000 ordinary messages", count=wrong)
        if wrong
        else t("wrongly hits under 1 in 1,000 ordinary messages"),
    )


def _category_page(call: Call, category: Category) -> Outgoing:
    t, levels = call.t, call.group.settings.levels(category, call.desk.core.points)
    return compose(
        _heading(call, t(words.SHORT_CATEGORIES[category])),
        *(
            line(bold(t(words.STEPS[step])), ": ", meaning(call, value))
            for step, value in zip(STEPS, levels, strict=True)
        ),
        "",
        t(
            "Flag sends you a card. Delete also removes the message and gives a strike. "
            "Escalate also mutes the sender."
        ),
        buttons=[
            [_button(call, t(words.STEPS[step]), category, step) for step in STEPS],
            [_button(call, t("Back"), "home")],
        ],
    )


def _step_page(call: Call, category: Category, step: Step) -> Outgoing:
    t, current = call.t, getattr(call.group.settings.levels(category, call.desk.core.points), step)
    choices = [
        _button(call, words.percent(float(each)), category, step, each, chosen=float(each) == current)
        for each in fields.THRESHOLDS
    ]
    last = [
        _button(call, t("Off"), category, step, "off", chosen=current > 1),
        _button(call, t("As in the preset"), category, step, "default"),
        _button(call, t("Back"), category),
    ]
    return compose(
        _heading(call, f"{t(words.SHORT_CATEGORIES[category])} · {t(words.STEPS[step])}"),
        t("Now: {value}", value=meaning(call, current)),
        "",
        *(meaning(call, float(each)) for each in fields.THRESHOLDS[1::3]),
        "",
        line(t("You can also type a value:"), " ", code(f"/settings {category} {step} 82%")),
        buttons=[*buttons.rows(choices, 4), last],
    )
