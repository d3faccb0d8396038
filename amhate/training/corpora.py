"""The public sources, each read into examples with the labels that it can be trusted for."""

import csv
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from openpyxl import load_workbook

from amhate.errors import AmhateError
from amhate.training.example import (
    HATE,
    NORMAL,
    NOT_POSITIVE,
    OFFENSIVE,
    POSITIVE,
    SPLITS,
    Example,
    Split,
    Target,
    split_by_hash,
    votes,
)

LANGUAGE_CODES = {"amh": "am", "tir": "ti", "orm": "om", "som": "so", "eng": "en"}
TARGETS = {"politics": "political", "religion": "religious", "ethnic": "racist"}
# Sources that weren't labelled for hate only make it unlikely.
LIKELY_NORMAL = (0.02, 0.02, 0.66)
_SENTENCE = re.compile(r"(?<=[።!?])\s*|(?<=\.)\s+|(?<=፡፡)")


def public_examples(data: Path, only: Collection[str] = ()) -> list[Example]:
    """Every row, with its split, of every source or of those named."""
    readers = (_ranlp, _trac, _polar, _afrisenti, _ethioemo, _emotion, _questions, _news, _oromo, _hatexplain)
    chosen = [reader for reader in (*readers, _unlabelled) if not only or reader.__name__[1:] in only]
    try:
        return [example for reader in chosen for example in reader(data) if example.text.strip()]
    except FileNotFoundError as error:
        raise AmhateError(
            f"{error.filename} is missing: the data folder needs every public source."
        ) from error


def _table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t" if path.suffix == ".tsv" else ","))


def _lines(path: Path, columns: int) -> list[list[str]]:
    rows = (line.split("\t", columns - 1) for line in path.read_text("utf-8").split("\n"))
    return [[cell.removeprefix("__label__") for cell in row] for row in rows if len(row) == columns]


def _column(path: Path, index: int = 0) -> list[str]:
    book = load_workbook(path, read_only=True)
    cells = [str(row[index] or "") for row in book.worksheets[0].values]
    book.close()
    return cells


def _files(folder: Path) -> Iterator[tuple[str, Split, list[dict[str, str]]]]:
    """The language, split and rows of each file named like amh_dev.csv."""
    for path in sorted(folder.iterdir()):
        code, name = path.stem.split("_")
        yield LANGUAGE_CODES[code], next(split for split in SPLITS if split == name), _table(path)


def _ranlp(data: Path) -> Iterator[Example]:
    for split in SPLITS:
        for _, first, second, final, text in _lines(data / f"ranlp2023/with_annotators_{split}.csv", 5):
            yield Example(text, "ranlp", split, votes(first, second, final, final), tag=final)


def _trac(data: Path) -> Iterator[Example]:
    def column(name: str, field: str) -> dict[str, str]:
        paths = (data / f"trac2024/{split}_{name}.csv" for split in SPLITS)
        return {row["tweet_id"]: row[field] for path in paths for row in _table(path)}

    targets, intensities = column("target", "target"), column("intensity", "score")
    for split in SPLITS:
        for row in _table(data / f"trac2024/{split}_category.csv"):
            label, target = row["label"], targets[row["tweet_id"]]
            # Abuse of groups outside the three categories is `offensive` here.
            kind = OFFENSIVE if label == "hate" and target not in TARGETS else votes(label)
            soft = _soften(kind, int(intensities[row["tweet_id"]]))
            category = votes(TARGETS.get(target, ""), weight=1.0 if label == "hate" else 0.5)
            yield Example(row["tweet"], "trac", split, soft, category, tag=label)


def _soften(kind: Target, intensity: int) -> Target:
    """Mixes a label with what its intensity, 0 to 10, says of the other two."""
    hate, normal = min(1, max(0, (intensity - 3) / 5)), max(0, 1 - intensity / 4.5)
    implied = (hate, max(0, 1 - hate - normal), normal)
    return tuple(0.7 * given + 0.3 * other for given, other in zip(kind, implied, strict=True))


def _polar(data: Path) -> Iterator[Example]:
    for language, split, rows in _files(data / "polar"):
        for row in rows:
            example = Example(row["text"], "polar", split, language=language)
            if row["polarization"] == "0":
                yield example._replace(kind=LIKELY_NORMAL)
                continue
            # Nearly every row is also political, so the other two targets count double.
            counts = {
                "political": row["political"],
                "religious": row["religious"],
                "racist": row["racial/ethnic"],
            }
            names = [
                name for name, flag in counts.items() if flag == "1" for _ in range(1 + (name != "political"))
            ]
            yield example._replace(category=votes(*names, weight=0.5))


def _comment(text: str, source: str, split: Split, language: str, tag: str) -> Example:
    if tag == "positive":
        return Example(text, source, split, LIKELY_NORMAL, mood=POSITIVE, language=language, tag=tag)
    return Example(text, source, split, mood=NOT_POSITIVE, language=language, tag=tag)


def _afrisenti(data: Path) -> Iterator[Example]:
    for language, split, rows in _files(data / "afrisenti"):
        yield from (_comment(row["tweet"], "afrisenti", split, language, row["label"]) for row in rows)


def _ethioemo(data: Path) -> Iterator[Example]:
    for language, split, rows in _files(data / "ethioemo"):
        for row in rows:
            joyful = row["joy"] == "1" and row["anger"] == row["disgust"] == "0"
            yield _comment(row["text"], "ethioemo", split, language, "positive" if joyful else "other")


def _emotion(data: Path) -> Iterator[Example]:
    for split in SPLITS:
        for label, text in _lines(data / f"emotion/{split}.csv", 2):
            yield _comment(text, "emotion", split, "am", "positive" if label == "HAPPY" else "other")


def _questions(data: Path) -> Iterator[Example]:
    for topic, text in _lines(data / "questions/train.txt", 2):
        split = split_by_hash(text, 15, 20)
        if topic == "#politics":
            yield Example(text, "political questions", split)
        else:
            source = "religious questions" if topic == "#religion" else "questions"
            yield Example(text, source, split, NORMAL, mood=(0, 0.3))


def _news(data: Path) -> Iterator[Example]:
    """Headlines and sentences, and whole articles to test on. An article stays in one split."""
    for language, published, rows in _files(data / "masakhanews"):
        for row in rows:
            split = split_by_hash(row["url"], 20, 40)
            if language == "am":
                split = "train" if published == "dev" else split_by_hash(row["url"], 40, 60)
            sentences = [sentence for sentence in _SENTENCE.split(row["text"]) if len(sentence.split()) > 3]
            for text in (row["headline"], *sentences):
                yield Example(text, "news", split, NORMAL, mood=(0, 0.3), language=language)
            if split != "train":
                yield Example(row["text"][:4096], "articles", split, NORMAL, language=language)


def _oromo(data: Path) -> Iterator[Example]:
    posts, labels = _column(data / "oromo2022/Posts.xlsx"), _column(data / "oromo2022/Labels.xlsx")
    for post, label in zip(posts, labels, strict=True):
        # The publisher replaced 0 and 1 by these words, which gives the label away.
        text = re.sub("normal|hate", "", post)
        # Its Hate takes in plain insults.
        kind, tag = ((0.75, 0.25, 0), "hate") if label == "Hate" else (NORMAL, "normal")
        yield Example(text, "oromo", split_by_hash(text, 5, 10), kind, language="om", tag=tag)


def _hatexplain(data: Path) -> Iterator[Example]:
    for row in _table(data / "hatexplain/final_hateXplain.csv"):
        text = re.sub(r"<\w+>", "", row["comment"])
        named = {"racist": row["Race"] != "No_race", "religious": row["Religion"] != "Nonreligious"}
        groups = [name for name, present in named.items() if present]
        kind: Target = OFFENSIVE
        tag = "offensive"
        if row["label"] == "normal":
            kind, tag = NORMAL, "mention" if groups else "normal"
        elif row["label"] == "hatespeech" and groups:
            kind, tag = HATE, "hate"
        yield Example(
            text, "hatexplain", split_by_hash(text, 7, 15), kind, votes(*groups), language="en", tag=tag
        )


def _unlabelled(data: Path) -> Iterator[Example]:
    yield from (Example(text, "comments", "train") for text in _column(data / "comments/unlabelled.xlsx"))
    # The memes' own labels call much plain reporting hate, so only their text is used.
    yield from (Example(text, "memes", "train") for text in _column(data / "memes2023/D1_org.xlsx", 1)[1:])
