"""Every command that a person waits for, on small inputs and large ones. Memory is read from Linux's /proc."""

import asyncio
import csv
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import typer

from benchmarks import chat_commands
from benchmarks.chat_commands import LONGEST, longest
from benchmarks.traffic import DATA, Traffic

_FILE_COMMANDS = ("amhate check --json --file", "amhate-bot replay --json --preset strict")


def _run(command: Sequence[str], lines: int, folder: Path) -> tuple[float, int]:
    """Seconds for the whole process, and its peak megabytes as of its last output."""
    program = Path(sys.executable).with_name(command[0])
    environment = {name: value for name, value in os.environ.items() if not name.startswith("AMHATE_")}
    printed, peak, start = 0, 0, time.perf_counter()
    with subprocess.Popen(
        [program, *command[1:]], stdout=subprocess.PIPE, cwd=folder, env=environment
    ) as process:
        assert process.stdout
        while output := os.read(process.stdout.fileno(), 1 << 20):
            printed += output.count(b"\n")
            # The system's own account of a child includes the memory of the parent that it was forked from.
            if found := re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
                peak = int(found[1]) // 1024
    seconds = time.perf_counter() - start
    assert (process.returncode, printed) == (0, lines)
    return seconds, peak


def _write(path: Path, texts: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["text"])
        writer.writerows([text] for text in texts)


def _show(command: str, size: str, seconds: float, megabytes: int = 0) -> None:
    print(f"| `{command}` | {size} | {seconds:.3f} | {megabytes or ''} |", flush=True)


def main(
    data: Path = DATA, rows: int = 200_000, cases: int = 1_000_000, long_rows: int = 1000, repeats: int = 5
) -> None:
    """Files have ROWS messages, and a group CASES cases; or LONG_ROWS of the greatest length.

    Large files and /export run once. The rest is the median of REPEATS runs.
    """
    traffic = Traffic(data)
    print("| Command | Input | Seconds | Peak MB |\n|---|---|---|---|")
    with TemporaryDirectory() as name:
        folder = Path(name)

        def report(command: str, argument: str, size: str, lines: int, times: int) -> None:
            runs = [_run([*command.split(), argument], lines, folder) for _ in range(times)]
            _show(command, size, median(seconds for seconds, _ in runs), max(peak for _, peak in runs))

        report("amhate check --json", traffic.hateful[0], "a hateful tweet", 1, repeats)
        report("amhate check --json", next(longest(traffic)), f"{LONGEST:,} characters", 1, repeats)
        for count, texts, note, times in (
            (10, traffic.group(), "", repeats),
            (long_rows, longest(traffic), f" of {LONGEST:,} characters", 1),
            (rows, traffic.group(), "", 1),
        ):
            _write(folder / "texts.csv", islice(texts, count))
            for command in _FILE_COMMANDS:
                report(command, "texts.csv", f"{count:,} rows{note}", count, times)

        async def in_chat() -> None:
            async for timing in chat_commands.measure(traffic, folder, cases, long_rows, repeats):
                _show(*timing)

        asyncio.run(in_chat())


if __name__ == "__main__":
    typer.run(main)
