"""From a file to rows of cells. The homework's marker reads its files with this too."""

import csv
import fnmatch
import io
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from statistics import multimode
from typing import NamedTuple
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, load_workbook

from bayescourse._reading.cells import as_text, has_figure

MAX_BYTES = 20 * 10**6
MAX_ROWS = 200_000
TOP = 100  # the separator and the header are judged from this many rows
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "utf_16_le"]  # in order of preference
_SEPARATORS = "\t", ";", ","
# Spaces part the cells of aligned text, but a phrase such as "Ames 1990" is one cell.
# The keys stand for its separators, and say how many cells of a row may be phrases.
_ALIGNED = {"  ": MAX_BYTES, " ": 0, "   ": 1}
_PHRASE = re.compile(r'(?:"[^"]*")+(?!\S)|\S+(?: \S+)*')
# R and pandas print a table with a blank in its header, above the rows' numbers.
PRINTED = re.compile(r"^  .*\n[01] ", re.MULTILINE)


class Sheet(NamedTuple):
    """A file's rows, empty ones included. A workbook has none of the other fields."""

    rows: list[list[str]]
    separator: str = ""
    encoding: str = ""
    text: str = ""


def read_sheet(
    path: str | os.PathLike[str],
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    padded: bool = False,
) -> Sheet:
    """Read a text file or a workbook. If `padded`, spaces or bars may line it up."""
    with Path(path).expanduser().open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    check_size(len(data), MAX_BYTES, "bytes")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):  # zip, or old Excel
        return Sheet(_workbook_rows(data, sheet))
    text, encoding = _decoded(data, encoding)
    choices = [*_SEPARATORS, "|", *_ALIGNED] if padded else _SEPARATORS
    separator = max(choices, key=lambda each: _fit(text[:50_000], each))
    rows: list[list[str]] = []
    try:
        for cells in _split(text, separator, padded, strict=True):
            if padded and any(_holds_rows(c, separator[0], len(cells)) for c in cells):
                raise csv.Error("the next rows are part of the cell")
            rows.append(cells)
            check_size(len(rows), 2**20, "rows, empty ones included")
    except csv.Error as error:
        raise ValueError(
            f"Row {len(rows) + 1} has a double quote that is not closed at the end "
            f"of its cell ({error}). Remove the quote."
        ) from None
    return Sheet(rows, separator, encoding, text)


def check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise ValueError(
            f"The table is over the limit of {limit:,} {unit}. "
            "Save just the rows and columns that you need as a CSV file."
        )


def _decoded(data: bytes, encoding: str | None) -> tuple[str, str]:
    """Return the text, and the encoding that would write it back.

    The library's own `best()` would take τ² in a short UTF-8 file for Ï„Â².
    """
    from charset_normalizer import from_bytes

    try:
        if encoding is not None:
            return data.decode(encoding).removeprefix("\ufeff"), encoding
        matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100)
        # Almost any bytes pass for UTF-16, but they lose their line ends.
        lined = [m for m in matches if "\n" in str(m) or b"\n" not in data]
        texts = [match for match in lined if "\0" not in str(match)]
        best = min(texts, key=lambda match: _ENCODINGS.index(match.encoding))
    except (LookupError, ValueError):
        raise ValueError(
            f"The file is not {encoding or 'text in a known encoding'}. Save it as "
            '"CSV UTF-8" or xlsx, or pass its encoding=, such as "cp1250".'
        ) from None
    has_signature = best.bom and best.encoding == "utf_8"
    return str(best), "utf_8_sig" if has_signature else best.encoding


def _split(
    text: str, separator: str, padded: bool, strict: bool
) -> Iterator[list[str]]:
    lines: Iterator[str] = io.StringIO(text, newline="")
    if separator in _ALIGNED:
        lines = (_with_quotes(line, _ALIGNED[separator]) for line in lines)
    tidy = (line.lstrip(" ") for line in lines) if padded else lines
    mark = separator[0]
    return csv.reader(tidy, delimiter=mark, skipinitialspace=padded, strict=strict)


def _with_quotes(line: str, limit: int) -> str:
    """Put double quotes round a line's first phrases, so that each is one cell."""
    phrases = _PHRASE.findall(line)
    if limit > 1 or len(phrases) > 1:  # a first cell has a gap after it
        phrases[:limit] = (
            phrase if phrase[0] == '"' else '"' + phrase.replace('"', '""') + '"'
            for phrase in phrases[:limit]
        )
    return " ".join(phrases) + "\n"


def _fit(text: str, separator: str) -> tuple[int, ...]:
    """Rank a separator by how many rows of numbers it lines up, below a header.

    `csv.Sniffer` cannot do this: it gives up on a short row or a title with a year,
    and splits a lone column at its decimal commas.
    """
    top = list(islice(filter(any, _split(text, separator, True, strict=False)), TOP))
    data = [len(cells) for cells in top if has_figure(cells)]
    worded = [len(cells) for cells in top if not has_figure(cells)]
    width = max(multimode(data or worded or [0]))
    if width < 2 and separator in _ALIGNED:
        return ()
    has_row_names = width > 2 and width - 1 in worded
    has_header = has_row_names if PRINTED.search(text) else width in worded
    # A decimal comma taken for the separator leaves cells such as "14|15".
    joined = sum(c[:1].isdigit() and not has_figure([c]) for row in top for c in row)
    return data.count(width), has_header, has_row_names, width > 1, -joined


def _holds_rows(cell: str, separator: str, width: int) -> bool:
    parts = cell.split(separator) if "\n" in cell else []
    return 1 < width <= len(parts) and has_figure(parts)


def _workbook_rows(data: bytes, sheet: str | None) -> list[list[str]]:
    if data.startswith(b"PK"):
        _check_archive(data)
    with _as_workbook():
        book = load_workbook(io.BytesIO(data))
        sheets = {name: _sheet_rows(book, name) for name in book.sheet_names}
    tables = [name for name, rows in sheets.items() if any(map(has_figure, rows))]
    if sheet is None and len(tables) < 2:
        return sheets[tables[0]] if tables else []
    if sheet not in sheets:
        problem = f"no sheet {sheet!r}" if sheet else "numbers on several sheets"
        names = tables or list(sheets)
        raise ValueError(
            f"The workbook has {problem}. Choose one of {names}, as in "
            f"sheet={names[0]!r}."
        )
    return sheets[sheet]


def _sheet_rows(book: CalamineWorkbook, name: str) -> list[list[str]]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    # An error such as #REF! has its text in `value`.
    return [[as_text(getattr(cell, "value", cell)) for cell in row] for row in rows]


def _check_archive(data: bytes) -> None:
    """Refuse a workbook that is too large, or has cells that only look empty."""
    with _as_workbook():
        archive = zipfile.ZipFile(io.BytesIO(data))
    size = sum(member.file_size for member in archive.infolist())
    check_size(size, MAX_BYTES, "bytes, once unzipped")
    with _as_workbook():
        parts = {name: archive.read(name) for name in archive.namelist()}
        sheets = fnmatch.filter(parts, "*/worksheets/*.xml")
        trees = [ElementTree.fromstring(parts[name]) for name in sheets]
    # Calamine reads a formula that was never calculated as an empty cell.
    for cell in (c for tree in trees for c in tree.iterfind(".//{*}c[{*}f]")):
        if not cell.findtext("{*}v") and cell.get("t") not in ("str", "inlineStr"):
            raise ValueError(
                f"Cell {cell.get('r')} is a formula with no saved value. "
                "Open and save the workbook in a spreadsheet program."
            )


@contextmanager
def _as_workbook() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # damage shows as errors of many kinds
        raise ValueError(
            "The file is damaged, has a password or is not a workbook. "
            "Save it as xlsx or CSV."
        ) from error
