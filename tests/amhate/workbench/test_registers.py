import json
from collections import Counter
from random import Random

import numpy as np

from amhate.files import read_rows
from amhate.workbench.registers.features import linguistic, plain
from amhate.workbench.registers.report import leading, patterns_table
from amhate.workbench.registers.seed import REGISTERS, SEED, Seed
from amhate.workbench.registers.study import FEATURE_SETS, Study
from tests.support.service import FRIENDLY, HATEFUL
from tests.support.shared import DATA, needs_data

CASUAL = "ኧረ አንተ ደሞ ምን ሆነህ ነው? በቃ ተወኝ እኮ!!"
FORMAL = "የትምህርት ሚኒስቴር የተማሪዎች ምዝገባ በሚቀጥለው ሳምንት የሚጀመር መሆኑን አስታወቀ።"
MARKS = ("ኧረ እኮ ደሞ አንተ", "ነው ግን ብቻ ማለት", "መሆኑን አስታወቀ ሚኒስቴር ሲሆን")
COMMON = "ዛሬ ነገ ሰው ቤት ገበያ መንገድ ዝናብ ውሃ ስራ ከተማ"


def made_up(each, seed):
    random = Random(seed)
    return [
        " ".join(random.sample(marks.split(), 3) + random.sample(COMMON.split(), 4))
        for marks in MARKS
        for _ in range(each)
    ]


def test_the_seed_has_100_references_a_register_and_no_text():
    rows = [row.cells for row in read_rows(SEED, ("row", *REGISTERS))]
    shares = np.array([[float(row[name]) for name in REGISTERS] for row in rows])
    assert Counter(leading(shares)) == dict.fromkeys(REGISTERS, 100)
    assert np.allclose(shares.sum(axis=1), 1)
    assert len({row["row"] for row in rows}) == 300
    assert SEED.read_text("utf-8").isascii()


def test_what_the_corpora_did_to_emoji_mentions_and_links_is_no_feature():
    table = linguistic([plain(text) for text in (FORMAL, f"@USER {FORMAL} ???? URL", CASUAL)])
    assert np.array_equal(table[0], table[1])


def test_each_feature_set_learns_registers_and_the_miner_names_their_marks():
    texts = made_up(30, 2)
    study = Study(Seed(made_up(12, 0), np.eye(3, dtype=np.float32).repeat(12, axis=0)), made_up(60, 1), texts)
    for name in FEATURE_SETS:
        errors = study.errors(name, 2)
        assert len(errors) == 3
        assert errors[-1] < errors[0] < study.baseline
    shares = study.shares()
    assert leading(shares) == [name for name in REGISTERS for _ in range(30)]
    found = list(zip(*(column.cells for column in patterns_table(texts, shares, 1).columns), strict=True))
    assert len(found) == 6
    for register, _, pattern, *_ in found:
        assert set(pattern.split()) & {*plain(MARKS[REGISTERS.index(register)]).split(), "<pronoun>"}


@needs_data
def test_registers_of_your_own_texts(amhate, write, tmp_path):
    texts, out = write([[CASUAL], [FORMAL]], header=["text"]), tmp_path / "shares.jsonl"
    table = amhate("registers", DATA, "--file", texts, "--out", out, "--rounds", 1).stdout
    casual, formal = map(json.loads, out.read_text("utf-8").splitlines())
    assert casual["casual"] > 0.7 and formal["formal"] > 0.7
    errors = next(line for line in table.splitlines() if line.startswith("| 1 ")).split("|")[2:-1]
    assert max(map(float, errors)) < 0.11


@needs_data
def test_eval_by_register_counts_each_row_once(amhate, write):
    rows = [(HATEFUL, "religious_hate"), (FORMAL, "neutral"), (FRIENDLY, "offensive")]
    table = amhate("eval", write(rows), "--by", "register", "--sources", DATA).stdout
    lines = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
    found = {line[0]: line[1:] for line in lines if line and line[0] in REGISTERS}
    assert [line[1][:6] for line in found.values() if line[0] != "0"] == ["100.0%"]
    assert [line[2] for line in found.values()] == ["0", "0", "1"]
    assert found["formal"][3].startswith("0.0%")
