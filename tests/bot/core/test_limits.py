import asyncio

from bot.core.limits import Pacer, Recent, Window


def test_a_window_slides_and_keeps_keys_apart():
    now = 0
    window = Window(2, 60, lambda: now)
    assert window.admit("a")
    now = 10
    assert [window.admit("a"), window.admit("a"), window.admit("b"), window.wait("a")] == [
        True,
        False,
        True,
        50,
    ]
    now = 60
    assert [window.admit("a"), window.admit("a")] == [True, False]


def test_recent_drops_what_was_set_longest_ago():
    recent = Recent(2)
    for key in "abac":
        recent[key] = 1
    assert list(recent) == ["a", "c"]


async def test_a_group_gets_under_twenty_messages_a_minute_and_no_other_chat_waits_for_it():
    pacer = Pacer()
    turns = [asyncio.create_task(pacer.turn(1, private=False)) for _ in range(20)]
    await asyncio.create_task(pacer.turn(2, private=False))
    assert sum(turn.done() for turn in turns) == 18
    for turn in turns:
        turn.cancel()
