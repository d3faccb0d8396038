"""The one reader of files of texts: .txt, .csv, .tsv, .xlsx and .jsonl, streamed."""

import csv
import io
import json
import sys
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from amhate.errors import AmhateError

MAX_LINE = 1_000_000
"""Characters in one line or cell. The longest message on either platform has 4,096."""
MAX_WORKBOOK = 2 * 1024**3
"""Bytes in an .xlsx file once unpacked."""
HEADER_ROWS = 50
"""The header is looked for among this many rows at the top."""

# A table of one column has no separator, so its commas and semicolons are text.
_NO_SEPARATOR = "\x1f"

_Records = Iterator[tuple[int, list[str]]]


class Row(NamedTuple):
    """The line on which a row starts, and its cells under the columns asked for ("" if blank or absent)."""

    line: int
    cells: dict[str, str]


class _BadInput(Exception):
    """A fault in a file's contents, worded to follow the file's name."""


def read_texts(path: Path, *, progress: bool = False) -> Iterator[str]:
    """The `text` of every row that isn't empty, in order."""
    return (row.cells["text"] for row in read_rows(path, progress=progress))


def read_rows(
    path: Path, required: Sequence[str] = ("text",), optional: Sequence[str] = (), *, progress: bool = False
) -> Iterator[Row]:
    """Every row that isn't empty, in order. Column names are given in lower case and match in any case."""
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise AmhateError(f"{path}: can't read this kind of file; save it as one of {', '.join(_READERS)}")
    with open_bytes(path, progress=progress) as file:
        try:
            yield from reader(file, required, optional)
        except _BadInput as error:
            raise AmhateError(f"{path}: {error}") from None


@contextmanager
def open_bytes(path: Path, *, progress: bool = False) -> Iterator[BinaryIO]:
    """Opens a file. With `progress`, a bar follows the reading on standard error, if that is a terminal."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise AmhateError(f"{path}: {error.strerror}") from None
    with file:
        if not (progress and sys.stderr.isatty()):
            yield file
            return
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            yield bar.wrap_file(file, path.stat().st_size, description=escape(path.name))


def _lines(file: BinaryIO) -> Iterator[str]:
    """The lines from the top of a file, with their endings."""
    file.seek(0)
    text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
    try:
        for number, line in enumerate(iter(partial(text.readline, MAX_LINE + 1), ""), 1):
            if len(line) > MAX_LINE:
                raise _BadInput(f"line {number} is longer than {MAX_LINE:,} characters")
            if number == 1 and "\0" in line:
                raise UnicodeError
            yield line
    except UnicodeError:
        raise _BadInput('it is not UTF-8 text; save it as UTF-8 (in Excel, "CSV UTF-8" or .xlsx)') from None
    finally:
        if not file.closed:
            text.detach()


def _read_plain(file: BinaryIO, required: Sequence[str], optional: Sequence[str]) -> Iterator[Row]:
    if missing := [name for name in required if name != "text"]:
        raise _BadInput(f"a .txt file has no {missing[0]!r} column; use .csv, .tsv, .xlsx or .jsonl")
    blanks = dict.fromkeys(optional, "")
    for number, line in enumerate(_lines(file), 1):
        if not line.isspace():
            yield Row(number, {**blanks, "text": line.rstrip("\r\n")})


def _read_json_lines(file: BinaryIO, required: Sequence[str], optional: Sequence[str]) -> Iterator[Row]:
    for number, line in enumerate(_lines(file), 1):
        if line.isspace():
            continue
        try:
            record = json.loads(line)
        except RecursionError:
            raise _BadInput(f"line {number} is nested too deeply") from None
        except ValueError as error:
            raise _BadInput(f"line {number} is not JSON ({getattr(error, 'msg', error)})") from None
        if not isinstance(record, dict):
            raise _BadInput(f'line {number} is not an object such as {{"text": "..."}}')
        record = {_name(key): value for key, value in record.items()}
        cells = {}
        for name in (*required, *optional):
            value = record.get(name)
            if name in required and name not in record:
                raise _BadInput(f"line {number} has no {name!r} key")
            if name in required and isinstance(value, list | dict):
                raise _BadInput(f"line {number}: {name!r} holds a list or an object, not text")
            # JSON can spell half an emoji, which no later step could encode.
            cells[name] = _cell(value).encode(errors="replace").decode()
        yield _row(number, cells)


def _read_delimited(file: BinaryIO, required: Sequence[str], optional: Sequence[str]) -> Iterator[Row]:
    csv.field_size_limit(MAX_LINE)
    # Lines are split one by one here, so that a stray quotation mark in a title can't hide the header.
    splits = [
        (next(csv.reader([line], delimiter=separator)), separator)
        for line in islice(_lines(file), HEADER_ROWS)
        for separator in ",;\t"
    ]
    names, separator = max(splits, key=lambda split: _matches(split[0], required), default=([], ","))
    if not _is_header(names, required):
        raise _no_header(names, required)
    tabs = separator == "\t" or (len(names) == 1 and file.name.lower().endswith(".tsv"))
    if len(names) == 1:
        separator = _NO_SEPARATOR
    quoted = not tabs or _is_well_quoted(file, separator)
    spaced = any(name.startswith(" ") for name in names)
    yield from _under_header(_records(file, separator, quoted, spaced), required, optional)


def _is_well_quoted(file: BinaryIO, separator: str) -> bool:
    """Spreadsheets quote tab-separated cells; most corpora don't, and then a quotation mark is text."""
    try:
        for _ in csv.reader(_lines(file), delimiter=separator, strict=True):
            pass
    except csv.Error:
        return False
    return True


def _records(file: BinaryIO, separator: str, quoted: bool, spaced: bool) -> _Records:
    reader = csv.reader(
        _lines(file),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=spaced,
        strict=True,
    )
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise _BadInput(f"line {start}: a quotation mark is left open or not doubled ({error})") from None


def _read_workbook(file: BinaryIO, required: Sequence[str], optional: Sequence[str]) -> Iterator[Row]:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(file) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_WORKBOOK:
                raise _BadInput(f"it unpacks to more than {MAX_WORKBOOK // 1024**3} GB; save it as .csv")
        # Its warnings are about styles and extensions, which hold no text.
        warnings.filterwarnings("ignore", module="openpyxl")
        with closing(load_workbook(file, read_only=True, data_only=True)) as book:
            best: list[str] = []
            for sheet in sorted(book.worksheets, key=lambda sheet: sheet.sheet_state != "visible"):
                # Some programs store a wrong size, which would cut the sheet short.
                sheet.reset_dimensions()
                top = _sheet_records(sheet.iter_rows(max_row=HEADER_ROWS, values_only=True))
                best = max([best, *(row for _, row in top)], key=lambda row: _matches(row, required))
                if _is_header(best, required):
                    records = _sheet_records(sheet.iter_rows(values_only=True))
                    yield from _under_header(records, required, optional, fixed_width=False)
                    return
            raise _no_header(best, required)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, SyntaxError, TypeError, ValueError):
        raise _BadInput("it is damaged, has a password or is not an .xlsx workbook; save it again") from None


def _sheet_records(rows: Iterable[Sequence[object]]) -> _Records:
    from openpyxl.utils.escape import unescape

    for number, values in enumerate(rows, 1):
        yield number, [unescape(_cell(value)) for value in values]


def _under_header(
    records: _Records, required: Sequence[str], optional: Sequence[str], *, fixed_width: bool = True
) -> Iterator[Row]:
    header = next((row for _, row in islice(records, HEADER_ROWS) if _is_header(row, required)), None)
    if header is None:
        raise _no_header([], required)
    names = [_name(cell) for cell in header]
    wanted = (*required, *optional)
    if twice := [name for name in wanted if names.count(name) > 1]:
        raise _BadInput(f"two columns are named {twice[0]!r}; rename one")
    width = len(names)
    places = [(name, names.index(name) if name in names else sys.maxsize) for name in wanted]
    for number, row in records:
        if not "".join(row).strip():
            continue
        if fixed_width and len(row) > width and "".join(row[width:]).strip():
            raise _BadInput(
                f"line {number} has {len(row)} cells but the header has {width}; "
                "put quotation marks around a text that holds the separator"
            )
        yield _row(number, {name: row[place] if place < len(row) else "" for name, place in places})


def _name(cell: str) -> str:
    return cell.strip().casefold()


def _row(line: int, cells: dict[str, str]) -> Row:
    """Texts stay as they were written; a space around a label or a name is a slip."""
    return Row(line, {name: cell if name == "text" else cell.strip() for name, cell in cells.items()})


def _cell(value: object) -> str:
    return "" if value is None else str(value)


def _matches(row: list[str], required: Sequence[str]) -> int:
    return len(set(map(_name, row)).intersection(required))


def _is_header(row: list[str], required: Sequence[str]) -> bool:
    return _matches(row, required) == len(required)


def _no_header(likeliest: list[str], required: Sequence[str]) -> _BadInput:
    missing = " or ".join(repr(name) for name in required if name not in map(_name, likeliest))
    return _BadInput(f"no column is named {missing} in its first {HEADER_ROWS} rows; add a header row")


_READERS: dict[str, Callable[[BinaryIO, Sequence[str], Sequence[str]], Iterator[Row]]] = {
    ".txt": _read_plain,
    ".csv": _read_delimited,
    ".tsv": _read_delimited,
    ".xlsx": _read_workbook,
    ".jsonl": _read_json_lines,
}
