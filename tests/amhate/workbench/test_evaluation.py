import re

import pytest

from amhate import AmhateError
from tests.support.service import FRIENDLY, HATEFUL


def cells(table, first):
    rows = ([cell.strip() for cell in re.split("[│|]", line)[1:-1]] for line in table.splitlines())
    return next(row[1:] for row in rows if row[:1] == [first])


def test_a_file_with_coarse_labels_is_met_at_that_level(amhate, write):
    table = amhate("eval", write([(HATEFUL, "Hate"), (FRIENDLY, "normal"), (FRIENDLY, "hate")])).stdout
    assert cells(table, "hate") == ["1.000", "0.500", "0.667", "1", "1"]
    assert cells(table, "normal") == ["0.500", "1.000", "0.667", "0", "1"]


def test_a_file_with_our_labels(amhate, write):
    table = amhate("eval", write([(HATEFUL, "faith")]), "--rename", "faith=religious_hate").stdout
    assert cells(table, "religious_hate") == ["1.000", "1.000", "1.000", "1"]


def test_what_is_wrong_is_named(amhate, write, tmp_path):
    with pytest.raises(AmhateError, match="row 3 has the unknown label 'spam'"):
        amhate("eval", write([(HATEFUL, "hate"), (FRIENDLY, "spam")]))
    with pytest.raises(AmhateError, match="use --sources"):
        amhate("eval", write([(HATEFUL, "hate")]), "--by", "register", "--sources", tmp_path / "none")
