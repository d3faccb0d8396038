"""The classifier, text in to verdict out, beside the baseline and the tuned peer. No text comes twice."""

import json
from itertools import islice
from pathlib import Path
from random import Random
from statistics import median

import typer

from amhate import Classifier
from benchmarks.peers import BASE, WARM_UP, baseline, rate, tuned_peer
from benchmarks.traffic import DATA, Traffic


def main(
    data: Path = DATA,
    texts: int = 10_000,
    peer_texts: int = 400,
    repeats: int = 3,
    device: str = "cpu",
    base: str = BASE,
) -> None:
    """Times up to TEXTS texts of each kind, REPEATS times, and the first PEER_TEXTS of them on the others."""
    traffic = Traffic(data)
    tweets = list(dict.fromkeys(traffic.tweets))
    Random(0).shuffle(tweets)
    workloads = {
        "group traffic": list(dict.fromkeys(islice(traffic.group(), 2 * texts))),
        "test tweets": tweets,
    }
    others = {"baseline": baseline(base), "tuned_peer": tuned_peer(base)}
    for name, workload in workloads.items():
        sample = workload[: texts + WARM_UP]
        # Loaded anew, so that nothing learnt from one pass speeds up the next.
        ours = median(
            rate(Classifier.load(device=device, cache=False).classify, sample) for _ in range(repeats)
        )
        figures = {"workload": name, "texts": len(sample) - WARM_UP, "amhate_a_second": round(ours)}
        for other, system in others.items():
            theirs = rate(system, sample[: peer_texts + WARM_UP])
            figures |= {f"{other}_a_second": round(theirs, 1), f"times_{other}": round(ours / theirs, 1)}
        print(json.dumps(figures), flush=True)


if __name__ == "__main__":
    typer.run(main)
