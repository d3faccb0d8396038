"""Carries out what has been committed. Each group has its own lanes, so that none waits on another."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Hashable
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import NamedTuple

from bot.core import actions, admin_mail, greeting, member_mail, metrics
from bot.core.desk import Desk
from bot.core.limits import Recent
from bot.core.port import MAX_DELETE_BATCH, MovedError, PermanentError, TransientError
from bot.core.settling import Ending, Hold, settle
from bot.store import jobs
from bot.store.groups import Group
from bot.store.jobs import Job, Kind

log = logging.getLogger(__name__)

SWEEP_SECONDS = 1.0
GIVE_UP_SECONDS = 2 * 86_400
_MAX_PAUSE = 300
_CALLS_AT_ONCE = 32


class _Handler(NamedTuple):
    lane: str
    run: Callable[[Desk, Group, list[Job]], Awaitable[Ending]]
    together: Callable[[Job], Hashable] = lambda job: job.id
    """Jobs that agree in this are done as one."""


_HANDLERS: dict[Kind, _Handler] = {
    "delete": _Handler("remove", actions.delete, lambda job: job.details["chat"]),
    "tidy": _Handler("remove", actions.delete, lambda job: job.details["chat"]),
    "mute": _Handler("restrain", actions.set_mute, lambda job: job.details["user"]),
    "unmute": _Handler("restrain", actions.set_mute),
    "ban": _Handler("restrain", actions.set_ban),
    "unban": _Handler("restrain", actions.set_ban),
    "card": _Handler("admins", admin_mail.send_cards, lambda job: job.details.get("alone")),
    "refresh": _Handler("admins", admin_mail.refresh, lambda job: job.case_id),
    "post": _Handler("admins", admin_mail.post),
    "notice": _Handler("members", member_mail.notify, lambda job: None),
    "answer": _Handler("members", member_mail.answer_appeal),
    "repost": _Handler("members", member_mail.repost),
    "greet": _Handler("members", greeting.greet),
}
_KINDS = {
    each.lane: [kind for kind in _HANDLERS if _HANDLERS[kind].lane == each.lane]
    for each in _HANDLERS.values()
}
_Lane = tuple[int, str]


class Outbox:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._running = False
        self._workers: dict[_Lane, asyncio.Task[None]] = {}
        self._woken: set[_Lane] = set()
        self._held: Recent[tuple[int, Kind], float] = Recent()
        self._calls = {lane: asyncio.Semaphore(_CALLS_AT_ONCE) for lane in ("remove", "restrain")}

    async def run(self) -> None:
        """Works until cancelled. Commits wake it; the sweep finds retries and other processes' jobs."""
        self._running = True
        while True:
            try:
                await self._sweep()
            except Exception:
                metrics.FAILURES.labels("outbox").inc()
                log.exception("The outbox can't be read, and will be tried again.")
            await asyncio.sleep(SWEEP_SECONDS)

    async def drain(self) -> None:
        """Returns once nothing is due."""
        self._running = True
        await self._sweep()
        while self._workers:
            await asyncio.wait(list(self._workers.values()))

    async def acted(self, group: Group, patience: float) -> None:
        """Waits a little for the group's removals, mutes and bans."""
        if busy := [task for lane in self._calls if (task := self._workers.get((group.id, lane)))]:
            await asyncio.wait(busy, timeout=patience)

    async def stop(self) -> None:
        self._running = False
        for task in (workers := list(self._workers.values())):
            task.cancel()
        await asyncio.gather(*workers, return_exceptions=True)

    def wake(self, group: Group, kind: Kind) -> None:
        lane = (group.id, _HANDLERS[kind].lane)
        if self._running and self._desk.port.owns(group.chat_id) and not self._is_held(group, kind):
            self._woken.add(lane)
            if lane not in self._workers:
                self._workers[lane] = asyncio.create_task(self._work(group, lane))

    def _is_held(self, group: Group, kind: Kind) -> bool:
        return self._held.get((group.id, kind), 0) > self._desk.clock()

    async def _sweep(self) -> None:
        desk = self._desk
        waiting = await desk.store.read(jobs.survey, desk.port.name)
        metrics.OUTBOX_DEPTH.labels(desk.port.name).set(sum(count for _, _, count, _ in waiting))
        for group_id, kind, _, due_at in waiting:
            if due_at <= desk.clock() and (group := desk.core.groups.by_id(group_id)):
                self.wake(group, kind)

    async def _work(self, group: Group, lane: _Lane) -> None:
        desk = self._desk
        try:
            while lane in self._woken:
                self._woken.discard(lane)
                kinds = [kind for kind in _KINDS[lane[1]] if not self._is_held(group, kind)]
                due = await desk.store.read(
                    jobs.due, desk.vault, group.id, kinds, desk.clock(), MAX_DELETE_BATCH
                )
                if len(due) == MAX_DELETE_BATCH:
                    self._woken.add(lane)
                batches: dict[Hashable, list[Job]] = defaultdict(list)
                for job in due:
                    batches[job.kind, _HANDLERS[job.kind].together(job)].append(job)
                for batch in batches.values():
                    await self._attempt(group, batch)
        except Exception:
            metrics.FAILURES.labels("outbox").inc()
            log.exception("The outbox of group %d broke, and will start again.", group.id)
        finally:
            del self._workers[lane]

    async def _attempt(self, group: Group, batch: list[Job]) -> None:
        desk, kind = self._desk, batch[0].kind
        if self._is_held(group, kind):
            return
        handler = _HANDLERS[kind]
        slot: AbstractAsyncContextManager[object] = self._calls.get(handler.lane) or nullcontext()
        try:
            async with slot:
                ending = await handler.run(desk, group, batch)
        except Hold as hold:
            self._held[group.id, kind] = desk.clock() + hold.seconds
            return
        except MovedError as moved:
            await desk.core.groups.migrate(desk.port.name, moved.old, moved.new)
            await self._retry(group, batch, TransientError(str(moved)))
            return
        except TransientError as error:
            await self._retry(group, batch, error)
            return
        except Exception as error:
            reason = error.reason if isinstance(error, PermanentError) else "refused"
            if len(batch) > 1 and reason == "refused" and kind != "mute":
                # One bad job fails its whole batch, so find it.
                await self._attempt(group, batch[: len(batch) // 2])
                await self._attempt(group, batch[len(batch) // 2 :])
                return
            if isinstance(error, PermanentError):
                log.warning("A %s job in group %d failed for good: %s", kind, group.id, error)
            else:
                log.exception("A %s job in group %d broke its handler.", kind, group.id)
            ending = Ending("failed", reason)
        await self._end(group, batch, ending)

    async def _retry(self, group: Group, batch: list[Job], error: TransientError) -> None:
        desk, first = self._desk, batch[0]
        now = desk.clock()
        if now - batch[-1].created_at > GIVE_UP_SECONDS and first.attempts >= 5:
            log.error("A %s job in group %d is given up: %s", first.kind, group.id, error)
            await self._end(group, batch, Ending("failed"))
            return
        until = now + (error.retry_after or min(0.5 * 2 ** min(first.attempts, 10), _MAX_PAUSE))
        if error.retry_after:
            self._held.update({(group.id, kind): until for kind in _KINDS[_HANDLERS[first.kind].lane]})
        log.warning("A %s job in group %d will be tried again: %s", first.kind, group.id, error)
        metrics.JOBS.labels(desk.port.name, first.kind, "retried").inc(len(batch))
        await desk.store.write(jobs.postpone, batch, until)

    async def _end(self, group: Group, batch: list[Job], ending: Ending) -> None:
        desk, kind = self._desk, batch[0].kind
        now = desk.clock()
        metrics.JOBS.labels(desk.port.name, kind, ending.outcome).inc(len(batch))
        metrics.JOB_SECONDS.labels(kind).observe(now - batch[0].created_at)
        log.debug("Group %d: %d %s jobs %s.", group.id, len(batch), kind, ending.outcome)
        await desk.store.write(settle, desk.vault, group, batch, ending, now)
