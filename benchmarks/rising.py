"""How often the digest names a phrase when none was planted, and how many uses it needs to find one."""

from random import Random

import typer

from amhate.analysis.everyday import everyday
from amhate.analysis.patterns import emerging
from amhate.training.corpora import public_examples
from benchmarks.digest import PHRASE
from benchmarks.traffic import DATA
from bot.digest.findings import CHANCE


def main(cases: int = 100, trials: int = 200) -> None:
    """Each trial draws a week of hateful tweets and the four weeks before it, at random."""
    tweets = sorted(
        {each.text for each in public_examples(DATA) if each.source == "ranlp" and each.tag == "hate"}
    )
    print("| Cases holding the phrase | Named first | Something else named first |\n|---|---|---|")
    for uses in (0, 3, 4, 5, 7):
        named = other = 0
        for trial in range(trials):
            dice = Random(trial)
            drawn = dice.sample(tweets, 5 * cases)
            for number in range(uses):
                words = drawn[number].split()
                words.insert(dice.randint(0, len(words)), PHRASE)
                drawn[number] = " ".join(words)
            found = emerging(
                drawn[:cases], drawn[cases:], ordinary=everyday(), punctuation=False, chance=CHANCE
            )
            if first := next(found, None):
                named += PHRASE in first.text
                other += PHRASE not in first.text
        print(f"| {uses} | {named} of {trials} | {other} of {trials} |")


if __name__ == "__main__":
    typer.run(main)
