"""The tables in a source, whatever they were saved as, each from its header on."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from urllib.parse import unquote

from idiolect.corpus.archives import HTML, ODS, OLD_OFFICE, PARQUET, XLSX, Member, Members
from idiolect.corpus.columns import (
    AUTO,
    HANDLES,
    Cells,
    Columns,
    bare,
    choose_columns,
    column_key,
    column_option,
    is_header,
    no_header,
)
from idiolect.corpus.dates import is_index
from idiolect.corpus.limits import LONGEST_RECORD, too_long
from idiolect.corpus.nested import record_rows
from idiolect.corpus.rows import (
    LINES_FOR_HEADER,
    delimited_rows,
    json_lines_of,
    json_values,
    parquet_records,
    unless_damaged,
)
from idiolect.corpus.workbooks import UNSAVED, workbook_sheets
from idiolect.errors import IdiolectError

TABLE_NAME = re.compile(r".*\.(csv|tsv|tab|xlsx?|xlsm|ods|parquet|jsonl?|ndjson)", re.I)
WORKBOOKS = {XLSX: "xlsx", ODS: "ods", OLD_OFFICE: "xls"}
SPARK_FILES = ("_SUCCESS", "_metadata", "_common_metadata", "_committed", "_started")
# A spreadsheet's error values, in the languages in which it is most used.
FAILED = re.compile(
    r"#(N/[ABD]|NV|Н/Д|(REF|RIF|BEZUG|VALUE|VALEUR|VALOR|WERT|DIV/0|NUM|NULL|SPILL|CALC|ERROR)!"  # noqa: RUF001
    r"|(NAME|NOM|NOME)\?|¡(REF|VALOR|DIV/0)!)|Err:5\d\d"
)
SURVEY_LABELS = {"responseid", "startdate", "enddate", "recordeddate"}
ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d\d?|\d[.,]\d+e\+\d\d?|\de\+\d\d")
ROWS_FOR_IDS = 2000
NO_SAVED_VALUES = "has formulas with no saved values. Open it in a spreadsheet and save it again."
Rows = Iterator[Cells | None]


@dataclass(frozen=True)
class Table:
    where: str
    keys: Cells
    fields: dict[str, int]  # the position of the author, the text and what else it has
    rows: Rows  # None stands for a row that does not fit the header


def is_json(member: Member) -> bool:
    return bool(re.match(r'\s*(\[\s*){0,2}\{\s*"', member.opening))


def _partitions(path: str) -> dict[str, str]:
    """A partitioned table keeps some columns in its folders' names, as in `year=2021/`."""
    parts = (folder.partition("=") for folder in path.split("/")[1:-1])
    return {
        unquote(key): unquote(value).replace("__HIVE_DEFAULT_PARTITION__", "")
        for key, equals, value in parts
        if key and equals
    }


def sheets_of(
    member: Member,
    remark: Callable[[str], None],
    columns: Columns,
    encoding: str | None,
    heads: Callable[[Cells], bool],
) -> Iterator[tuple[str, Rows]]:
    # A field that the path gives need not be looked for in the records.
    given = [*_partitions(member.path)]
    if member.kind in WORKBOOKS:
        for title, sheet in workbook_sheets(member):
            yield f"{member.path} (sheet {title})", sheet
        remark(f"read as {WORKBOOKS[member.kind or '']}")
    elif member.kind == PARQUET:
        yield member.path, record_rows(parquet_records(member), columns, given)
        remark("read as Parquet")
    elif is_json(member):
        lines = json_lines_of(member, encoding)
        rows = record_rows(json_values(lines), columns, given)
        yield member.path, unless_damaged(rows, member.path, RecursionError)
        remark(f"read as JSON, {lines.encoding}")
    else:
        cells, delimiter = delimited_rows(lines := member.lines(encoding), member.path, heads)
        yield member.path, cells
        remark(f"read as text separated by {delimiter}, {lines.encoding}")


def _labels_columns(row: Cells | None, header: Cells) -> bool:
    """Survey tools put each column's question, and an id for it, below the header."""
    if not row or row == header:
        return False
    alike = {
        bare(cell) for cell, name in zip(row, header, strict=False) if bare(cell) == bare(name)
    }
    marked = any(cell.startswith('{"ImportId"') or cell == "Open-Ended Response" for cell in row)
    return marked or len(alike - {""}) > 1 or bool(alike & SURVEY_LABELS)


def _below_labels(rows: Rows, header: Cells, members: Members, where: str) -> Rows:
    first = list(islice(rows, 2))
    extra = max((n for n, row in enumerate(first, 1) if _labels_columns(row, header)), default=0)
    if extra:
        members.remark(f"passed over {extra} more header rows", where)
    return chain(first[extra:], rows)


def _fitted(rows: Rows, header: Cells, ragged: bool, added: Cells, where: str) -> Rows:
    """`ragged` rows leave out their last empty cells. Each row gets the cells `added`."""
    width, stripped = len(header), [cell.strip() for cell in header]
    needed = 0 if ragged else max(place + 1 for place, name in enumerate(stripped) if name)
    for row in rows:
        cells = [cell.strip() for cell in row or ()]
        if max(map(len, cells), default=0) > LONGEST_RECORD:
            raise too_long(where)
        if row is None or any(cells):
            fits = row and len(cells) >= needed and (ragged or not any(cells[width:]))
            cells = ["" if FAILED.fullmatch(cell) else cell for cell in cells]
            yield (cells + [""] * width)[:width] + added if fits and cells != stripped else None


def _rounded_id(ids: Cells) -> str | None:
    """A spreadsheet keeps 15 digits. It writes a longer number as 1.2E+18, or ends it in zeros."""
    long = {id_ for id_ in ids if len(id_) > 16 and id_.isdigit()}
    zeroed = len(long) > 1 and not any(id_[15:].strip("0") for id_ in long)
    return min(long) if zeroed else next(filter(ROUNDED.fullmatch, ids), None)


def _with_sound_authors(table: Table, named: bool, members: Members) -> Table:
    """Refuses rounded ids, unless the table has handles, or the user has `named` other authors."""
    keys, fields, first = table.keys, dict(table.fields), list(islice(table.rows, ROWS_FOR_IDS))

    def refuse_rounded(rows: list[Cells | None], place: int) -> None:
        if example := _rounded_id([row[place] for row in rows if row]):
            raise IdiolectError(
                f"In {table.where} the ids of the column '{keys[place]}' were rounded, as a "
                f"spreadsheet does ({example}), so different people may share one. Export it again "
                f"with that column as text, or name another with {column_option('author')}."
            )

    if "author_id" in fields and (named or bare(keys[fields["author"]]).endswith(HANDLES)):
        place = fields["author_id"]
        if _rounded_id([row[place] for row in first if row]):
            key = keys[fields.pop("author_id")]
            members.remark(f"the ids in {key} were rounded, and not used", table.where)
    place = fields.get("author_id", fields["author"])
    holds_ids = bare(keys[place]).endswith(("id", "idstr"))

    def checked() -> Rows:
        refuse_rounded(first, place)
        for row in chain(first, table.rows):
            if row and ROUNDED.fullmatch(row[place]):
                refuse_rounded([row], place)
            if row and holds_ids:  # pandas writes 7.0 in a column that has a gap
                row[place] = re.sub(r"^(\d+)\.0$", r"\1", row[place])
            if row and UNSAVED in row:
                for field in ("author", "text"):
                    if row[fields[field]] == UNSAVED:
                        raise IdiolectError(
                            f"The column '{keys[fields[field]]}' of {table.where} {NO_SAVED_VALUES}"
                        )
                row = ["" if cell == UNSAVED else cell for cell in row]
            yield row

    return Table(table.where, keys, fields, checked())


def _without_an_index_for_time(table: Table, members: Members) -> Table:
    """A `timestamp` may only count the turns, or the seconds since a recording began."""
    if (place := table.fields.get("time")) is None:
        return table
    fields, first = dict(table.fields), list(islice(table.rows, ROWS_FOR_IDS))
    if is_index([row[place] for row in first if row]):
        key = table.keys[fields.pop("time")]
        members.remark(f"the values in {key} are no dates, and not used", table.where)
    return Table(table.where, table.keys, fields, chain(first, table.rows))


def _no_table(member: Member, above: list[Cells], columns: Columns, where: str) -> IdiolectError:
    if any(UNSAVED in row for row in above[:1]):
        return IdiolectError(f"{where} {NO_SAVED_VALUES}")
    widths = {len(row) for row in above if "".join(row).strip()}
    is_prose = not (TABLE_NAME.fullmatch(member.name) or member.kind or is_json(member))
    if is_prose and widths and (len(widths) > 1 or widths == {1} or len(above) == 1):
        return IdiolectError(
            f"{where} seems to be plain text, with no header that names an author and a text. Put "
            "text files into a folder for each author, or name them Author_Title.txt."
        )
    return no_header(above, columns, where)


def _not_a_table(member: Member) -> IdiolectError:
    advice = "Put documents into a folder for each author." if member.is_document else ""
    if member.kind == HTML and TABLE_NAME.fullmatch(member.name):
        advice = "If it shows a table, open it in a spreadsheet and save it as .xlsx."
    return IdiolectError(
        f"{member.path} seems to be {member.kind}, which cannot be read as a corpus. "
        f"{advice or 'Unpack it, or save its texts as CSV or as .txt files.'}"
    )


def _tables_of(
    member: Member, members: Members, columns: Columns, encoding: str | None
) -> Iterator[Table | IdiolectError]:
    """Each sheet as a table, or why it is none."""
    if not member.head:
        members.pass_over(member)
        yield IdiolectError(f"{member.path} is empty.")
        return
    if member.kind not in (None, PARQUET, *WORKBOOKS):
        members.pass_over(member)
        yield _not_a_table(member)
        return
    partitions = _partitions(member.path)

    def heads(cells: Cells) -> bool:
        return any(cells) and is_header([*cells, *partitions], columns)

    for where, rows in sheets_of(member, members.remark, columns, encoding, heads):
        above: list[Cells] = []
        for cells in islice(rows, LINES_FOR_HEADER):
            if cells and heads(cells):
                if titles := sum(bool("".join(row).strip()) for row in above):
                    members.remark(f"passed over {titles} rows above the header", where)
                added = {key: value for key, value in partitions.items() if key not in cells}
                keys, ragged = [*map(column_key, [*cells, *added])], member.kind in WORKBOOKS
                below = _below_labels(rows, cells, members, where)
                fitted = _fitted(below, cells, ragged, [*added.values()], where)
                table = Table(where, keys, choose_columns(keys, columns, where), fitted)
                if "author" not in table.fields:
                    yield table
                    continue
                named = bare(columns["author"] or "") == bare(keys[table.fields["author"]])
                table = _without_an_index_for_time(table, members)
                yield _with_sound_authors(table, named and columns["author"] != AUTO, members)
                break
            above.append(cells or [])
        else:
            members.passed_over[where] = None
            yield _no_table(member, above, columns, where)


def tables_in(members: Members, columns: Columns, encoding: str | None) -> Iterator[Table]:
    """A file or sheet without the columns is an error if it has a table's name, or is alone."""
    found, problem = False, None
    for member in members:
        if member.name.startswith(SPARK_FILES):
            continue
        named = TABLE_NAME.fullmatch(member.name) or "/" not in member.path
        if member.kind == OLD_OFFICE and not named:
            members.pass_over(member)
            problem = problem or _not_a_table(member)
            continue
        has_table, lacking = False, None
        for table in _tables_of(member, members, columns, encoding):
            if isinstance(table, Table):
                has_table = True
                yield table
            else:
                lacking = lacking or table
        if lacking and named and not has_table:
            raise lacking
        found, problem = found or has_table, problem or lacking
    if problem and not found:
        raise problem
