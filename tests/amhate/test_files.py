import csv
import json
import zipfile

import openpyxl
import pytest

from amhate import AmhateError, files
from amhate.files import Row, read_rows, read_texts

TEXTS = ["ሰላም ነው, እንዴት ናችሁ?", '"selam" alku; ok', "ቡና እንጠጣ\nነገ"]


def saved(folder, name, content):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def workbook(folder, *sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(folder / "a.xlsx")
    return folder / "a.xlsx"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), ("A.CSV", ";"), ("a.tsv", "\t")])
def test_a_table_reads_the_same_however_a_spreadsheet_saved_it(tmp_path, name, separator, encoding):
    rows = [["Chat of March"], [], ["ID", "Text "], *enumerate(TEXTS), ["", ""], []]
    with (tmp_path / name).open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    assert list(read_texts(tmp_path / name)) == TEXTS


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.txt", "\ufeffአንድ\r\n\r\n \nሁለት\u2028ሶስት\rtext", ["አንድ", "ሁለት\u2028ሶስት", "text"]),
        ("a.txt", "", []),
        ("a.csv", 'text\none, two; three\n"four, ""five"""\n', ["one, two; three", 'four, "five"']),
        ("a.csv", "text\ntext, please\n", ["text, please"]),
        ("a.csv", "sep=;\nid;text\n1;one, two\n", ["one, two"]),
        ("a.csv", 'id, text\n1, "one, two"\n', ["one, two"]),
        ("a.csv", "id,text\n1,\n2, b\n", ["", " b"]),
        ("a.tsv", 'id\ttext\n1\t"one\n2\t"two" he said\n', ['"one', '"two" he said']),
        ("a.tsv", 'text\n"one" he said\n', ['"one" he said']),
        ("a.jsonl", '\ufeff{"Text ": "a"}\r\n\n{"text": 7}\n{"text": null}', ["a", "7", ""]),
        ("a.jsonl", json.dumps({"text": "a\ud83d"}), ["a?"]),
    ],
)
def test_texts(tmp_path, name, content, texts):
    assert list(read_texts(saved(tmp_path, name, content))) == texts


def test_rows_carry_their_first_line_and_every_column_asked_for(tmp_path):
    path = saved(tmp_path, "a.csv", 'Label,text,other\nhate ,"a\nb",x\n\nneutral,c\n')
    assert list(read_rows(path, ("text", "label"), ("sender",))) == [
        Row(2, {"text": "a\nb", "label": "hate", "sender": ""}),
        Row(5, {"text": "c", "label": "neutral", "sender": ""}),
    ]


def test_a_workbook_is_read_from_the_first_sheet_with_the_header(tmp_path):
    rows = [["March"], [], [None, "Text ", "sender"], [None, "a_x000D_\nb", 7], [], [None, 12, None, "note"]]
    assert list(read_rows(workbook(tmp_path, [["Cover"]], rows), optional=("sender",))) == [
        Row(4, {"text": "a\r\nb", "sender": "7"}),
        Row(6, {"text": "12", "sender": ""}),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xls", "x", "save it as one of"),
        ("a.csv", "", "no column is named 'text'"),
        ("a.csv", "id,message\n1,a\n", "no column is named 'text'"),
        ("a.csv", "text,Text\na,b\n", "two columns are named 'text'"),
        ("a.csv", "id,text\n1,a\n2,b,c\n", "line 3 has 3 cells"),
        ("a.csv", 'id,text\n1,"a\n2,b\n', "line 2: a quotation mark"),
        ("a.csv", "text\nሰላም".encode("utf-16"), "not UTF-8"),
        ("a.txt", "selam".encode("utf-16-le"), "not UTF-8"),
        ("a.txt", "a\n" + "b" * (files.MAX_LINE + 1), "line 2 is longer"),
        ("a.jsonl", '{"text": "a"}\n{"text": ', "line 2 is not JSON"),
        ("a.jsonl", '["a"]', "line 1 is not an object"),
        ("a.jsonl", '{"body": "a"}', "line 1 has no 'text'"),
        ("a.jsonl", '{"text": ["a"]}', "not text"),
        ("a.jsonl", "[" * 500_000, "nested too deeply"),
        ("a.xlsx", "text\na\n", "not an .xlsx workbook"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_message_names_the_file_and_the_cause(tmp_path, name, content, cause):
    with pytest.raises(AmhateError, match=f"{name}: .*{cause}"):
        list(read_texts(saved(tmp_path, name, content)))


def test_only_the_missing_column_is_named(tmp_path):
    for path in saved(tmp_path, "a.csv", "text;kind\na;b\n"), workbook(tmp_path, [["text", "kind"]]):
        with pytest.raises(AmhateError, match="no column is named 'label' in"):
            list(read_rows(path, ("text", "label")))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(AmhateError, match=r"none\.txt: No such file"):
        list(read_texts(tmp_path / "none.txt"))


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_WORKBOOK", 1000)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 2000)
    with pytest.raises(AmhateError, match="unpacks to more"):
        list(read_texts(tmp_path / "a.xlsx"))


def test_the_progress_bar_leaves_standard_output_to_the_results(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    for path in saved(tmp_path, "a.tsv", "text\none\n"), workbook(tmp_path, [["text"], ["one"]]):
        for text in read_texts(path, progress=True):
            print(text)
        printed = capsys.readouterr()
        assert printed.out == "one\n"
        assert path.name in printed.err
