"""load.py FILE LAYOUT ENCODING: copy a CSV file into the table "imported", and date its IDs."""

import codecs
import csv
import io
import json
import math
import re
import subprocess
import sys
from pathlib import Path

import charset_normalizer
import clevercsv

HERE = Path(__file__).parent
Rows = dict[int, list[str]]  # by the line on which each starts

# Shorter words and numbers are valid Flakes and Snowflakes too, but are rarely meant as such.
LONG_WORD = r"[0-9A-Za-z{}-]{15,41}"
FLOAT = r"\d[.,]\d+[Ee]\+1[5-8]|\d{16,19}[.,]0+"  # what a spreadsheet makes of a Snowflake

# An ID, even a short or damaged one, but neither a heading nor a date.
ID_LIKE = r"(?!\d{4}-\d\d-)\d\S*|(?=.*\d)[0-9A-Za-z]{15,}|[0-9A-Fa-f{}-]{15,}"
ID_HEADING = r"(?i).*(ids?|key|flake)"
UNIT_OR_TYPE = r"(?i)-*|[(\[].*|\w*id|\w*flake|text|string|\w*int|integer|number|date|time\w*"
SAMPLE = 100_000  # characters from which the delimiter is found
COPY_ESCAPES = str.maketrans({"\\": r"\\", "\t": r"\t", "\n": r"\n", "\0": r"\0"})


def psql(*arguments: str, stdin: str = "") -> str:
    command = ["psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-d", "client_encoding=UTF8", *arguments]
    done = subprocess.run(command, input=stdin, stdout=subprocess.PIPE, text=True)
    return done.stdout if done.returncode == 0 else sys.exit(1)


def read_rows(path: Path, encoding: str) -> Rows:
    """The rows that are not blank. A few names among IDs are too little to tell a code page by."""
    allowed = [codecs.lookup(encoding).name] if encoding else ["utf_8", "utf_16"]
    decoded = charset_normalizer.from_path(path, cp_isolation=allowed, threshold=math.inf).best()
    if decoded is None:
        raise ValueError(
            f"it cannot be read as {encoding or 'UTF-8 or UTF-16'}."
            " Save it as CSV UTF-8, or name its encoding, as in ENCODING=cp1252."
        )
    text = str(decoded)
    dialect = clevercsv.Detector().detect(text[:SAMPLE].replace("\0", ""), delimiters=list(",;|\t"))
    delimiter = (dialect and dialect.delimiter) or ","

    csv.field_size_limit(len(text))
    reader = csv.reader(
        io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    rows, line = {}, 1
    try:
        for cells in reader:
            rows[line], line = [cell.strip() for cell in cells], reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line} has a quote out of place: {error}.")
    return {line: cells for line, cells in rows.items() if any(cells)}


def find_key(rows: Rows) -> tuple[int, str, str]:
    """The first column of IDs, their format and its SQL type."""
    words: dict[int, list[str]] = {}
    for line, cells in rows.items():
        for column, cell in enumerate(cells):
            if not words and re.fullmatch(FLOAT, cell):
                raise ValueError(f"line {line}: {cell} may be a rounded ID. Export IDs as text.")
            if len(words.get(column, [])) < 50 and re.fullmatch(LONG_WORD, cell):
                words.setdefault(column, []).append(cell)

    found = psql("-At", "-f-", f"-f{HERE}/key.sql", stdin=f"\\set words '{json.dumps(words)}'")
    if not found:
        line = list(rows)[len(rows) // 2]
        raise ValueError(
            f"no column holds valid IDs with a time. Line {line} has the cells {rows[line]!r:.200}."
        )
    key, format, type = found.strip().split("|")
    return int(key), format, type


def find_start(rows: Rows, key: int, format: str) -> tuple[int, int]:
    """The line of the header, or 0, and the line on which the data starts."""
    ids = {line: "".join(cells[key : key + 1]) for line, cells in rows.items()}
    id_like = ID_LIKE + ("|[A-Za-z]{18}" if format == "flake" else "")
    first = next(line for line in rows if re.fullmatch(id_like, ids[line]))

    # A title fills one cell. Of several other rows, the header is the first to say "id".
    above = [line for line in rows if line < first]
    wide = [line for line in above if sum(map(bool, rows[line])) > 1] or above
    named = [line for line in wide if re.fullmatch(ID_HEADING, ids[line])]
    if len(wide) > 1 and not named:
        raise ValueError(
            f"line {wide[0]} or {wide[-1]} could be the header, and neither has an ID."
            ' Name the column of IDs "id".'
        )
    header = (named or wide or [0])[0]

    # Below the header may stand units or types. Anything else there is a row with a bad ID.
    data = (
        line
        for line, cells in rows.items()
        if line > header and not all(re.fullmatch(UNIT_OR_TYPE, cell) for cell in cells)
    )
    return header, min(next(data, first), first)


def of_one_width(rows: Rows) -> Rows:
    """A row that is wider or narrower than the first would put values under the wrong names."""
    used = max(column for cells in rows.values() for column, cell in enumerate(cells, 1) if cell)
    first = min(rows)
    width = min(used, len(rows[first]))
    for line, cells in rows.items():
        if len(cells) < width or any(cells[width:]):
            raise ValueError(
                f"the number of cells is {len(cells)} on line {line}, but {width} on line {first}."
            )
    return {line: cells[:width] for line, cells in rows.items()}


def column_names(header: list[str], key: int) -> list[str]:
    names = ["tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"]  # which every table has
    for column, cell in enumerate(header):
        name = " ".join(cell.split()) or ("id" if column == key else f"column{column + 1}")
        name = name.encode()[:63].decode(errors="ignore")
        while name in names:
            name = f"{name.encode()[-50:].decode(errors='ignore')}_{column + 1}"
        names.append(name)
    return ['"' + name.replace('"', '""') + '"' for name in names[-len(header) :]]


def load(path: Path, layout: str, encoding: str) -> None:
    rows = read_rows(path, encoding)
    if not rows:
        raise ValueError("it is empty.")
    key, format, type = find_key(rows)
    if layout and format != "snowflake":
        raise ValueError(f"LAYOUT is for numbers, but its IDs have the format {format}.")
    header, start = find_start(rows, key, format)
    data = of_one_width({line: rows[line] for line in rows if line == header or line >= start})
    names = column_names(data.pop(header, [""] * len(data[start])), key)
    columns = [name + (f" {type} PRIMARY KEY" if name == names[key] else " text") for name in names]

    # COPY is sent a row of NULLs for each line that starts no data, so that its errors name
    # the file's own lines.
    lines = (data.get(line, [""] * len(names)) for line in range(1, max(rows) + 1))
    text = "".join(
        "\t".join(c.translate(COPY_ESCAPES) or r"\N" for c in row) + "\n" for row in lines
    )
    psql(
        "--single-transaction",
        f"--command=CREATE TABLE imported ({', '.join(columns)})",
        f"--command=COPY imported FROM STDIN WHERE coalesce({'::text, '.join(names)}::text) <> ''",
        stdin=text,
    )
    print(f"== {path.name}, loaded with COPY from line {start}, with {names[key]} as {type}")
    variables = [f"-vid={names[key]}", f"-vformat={format}", f"-vlayout={layout}"]
    print(psql(*variables, stdin=(HERE / "dates.sql").read_text()), end="")


if __name__ == "__main__":
    try:
        load(Path(sys.argv[1]), *sys.argv[2:4])
    except (OSError, LookupError, ValueError) as error:
        sys.exit(f"Cannot load {Path(sys.argv[1]).name}: {error}")
