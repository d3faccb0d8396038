"""Waiting on a condition, in place of sleeping for a guessed time."""

import asyncio
import inspect
import time


async def until(condition, seconds=30):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"never came true: {inspect.getsource(condition).strip()}"
        await asyncio.sleep(0.002)
    return value
