"""The process that examines digests: pickled jobs in, findings out, until its input closes."""

import os
import pickle
import struct
import sys

from bot.digest.job import Findings

LENGTH = struct.Struct("!Q")
"""Goes before each answer."""


def main() -> None:
    if hasattr(os, "nice"):
        os.nice(5)
    from bot.digest.findings import examine

    jobs, answers = sys.stdin.buffer, sys.stdout.buffer
    while jobs.peek(1):  # type: ignore[union-attr]
        answer: Findings | str
        try:
            answer = examine(pickle.load(jobs))
        except Exception as error:
            # Its message could hold a member's words.
            answer = type(error).__name__
        packed = pickle.dumps(answer)
        answers.write(LENGTH.pack(len(packed)) + packed)
        answers.flush()


if __name__ == "__main__":
    main()
