"""A table as people read it: its columns and cells, in Markdown and LaTeX. A cell stays text."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd

WORDS = {"f1": "F1", "auc": "AUC", "holm": "(Holm)", "p": "p", "a": "A", "b": "B"} | {
    name: name.upper() for name in ("mrr", "ami", "eer")
}
# Names and texts stay as they are, even if they look like numbers. A table may add its own.
TEXT_COLUMNS = ("corpus", "model", "method", "text", "note")
P_VALUES = ("p", "p_holm")
CSV_ONLY = ("threshold",)
NUMBER = r"-?\d+(\.\d+)?(e[+-]\d+)?"


@dataclass(frozen=True)
class Presentation:
    """What a table's experiment says of how to show it."""

    caption: str
    text_columns: Sequence[str] = ()
    precise_columns: Sequence[str] = ()
    published: str = ""  # follows the caption, if published figures are shown
    about_data: bool = False
    counts: Sequence[str] = ()


@dataclass(frozen=True)
class Layout:
    caption: str
    headings: list[str]
    numeric: list[bool]
    rows: list[list[str]]


def _heading(column: str) -> str:
    first, *rest = column.split("_")
    return " ".join([WORDS.get(first, first.capitalize()), *(WORDS.get(w, w) for w in rest)])


def _cell(
    row: dict[str, str], column: str, texts: Collection[str], precise: Collection[str]
) -> str:
    cell = row[column]
    if column in texts or column.startswith("published") or not re.fullmatch(NUMBER, cell):
        return cell
    if cell.isdigit():
        return f"{int(cell):,}"
    if column in precise:
        return f"{float(cell):.3g}"
    low, high = (row.get(column + end) for end in ("_low", "_high"))
    return f"{float(cell):.3f}" + (
        f" [{float(low):.3f}, {float(high):.3f}]" if low and high else ""
    )


def lay_out(table: pd.DataFrame, shown: Presentation) -> Layout:
    texts, precise = {*TEXT_COLUMNS, *shown.text_columns}, {*P_VALUES, *shown.precise_columns}
    columns = [
        column
        for column in table.columns
        if not column.endswith(("_low", "_high"))
        and column not in CSV_ONLY
        and (table[column] != "").any()
    ]
    return Layout(
        f"{shown.caption} {shown.published}" if "published_on" in columns else shown.caption,
        list(map(_heading, columns)),
        [name not in texts and table[name].str.fullmatch(f"({NUMBER})?").all() for name in columns],
        [
            [_cell(row, column, texts, precise) for column in columns]
            for row in table.to_dict("records")
        ],
    )


LONGEST_LINE = 60  # in characters; a column with a longer cell wraps
LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
    }
    | dict.fromkeys(map(chr, [*range(32), 127]), " ")
)
# pdfLaTeX stops at a character that it has no glyph for, so it prints a mark in place of these.
BEYOND_LATIN = re.compile(
    "[^ -~\u00c0-\u00ff\u00a3\u00ab\u00bb\u2013\u2014\u2018\u2019\u201c\u201d\u2026\u2192]+"
)
OTHER_SCRIPT = r"\providecommand{\otherscript}[1]{\ifdefined\Umathcode#1\else{[?]}\fi}"


def _latex_text(cell: str) -> str:
    escaped = " ".join(cell.split()).translate(LATEX)
    return BEYOND_LATIN.sub(lambda run: rf"\otherscript{{{run[0]}}}", escaped)


def _markdown_text(cell: str) -> str:
    # A bracket matters only where it could start a link, and `_` only at the edge of a word.
    special = r"[\\`*|<>~$]|&(?=\S)|\](?=[(\[])|(?<![^\W_])_|_(?![^\W_])"
    return re.sub(special, lambda match: f"\\{match[0]}", " ".join(cell.split()))


def as_markdown(table: Layout) -> str:
    rule = ["---:" if numeric else "---" for numeric in table.numeric]
    head, *body = ([_markdown_text(cell) for cell in row] for row in [table.headings, *table.rows])
    lines = [f"| {' | '.join(row)} |" for row in [head, rule, *body]]
    return "\n".join([_markdown_text(table.caption), "", *lines, ""])


def as_latex(table: Layout, label: str) -> str:
    head, *body = (
        " & ".join(map(_latex_text, row)) + r" \\" for row in [table.headings, *table.rows]
    )
    widths = [max(len(cell) for cell in column) for column in zip(*table.rows, strict=True)]
    alignment = "".join(
        "r" if numeric else "l" if width <= LONGEST_LINE else "p{9cm}"
        for numeric, width in zip(table.numeric, widths, strict=True)
    )
    lines = [
        r"% Needs \usepackage{adjustbox,booktabs,iftex}\ifpdftex\usepackage[T1]{fontenc}\fi",
        OTHER_SCRIPT,
        r"\begin{table*}",
        r"\centering",
        rf"\caption{{{table.caption.translate(LATEX)}}}\label{{tab:{label}}}",
        r"\begin{adjustbox}{max width=\textwidth, max totalheight=0.9\textheight}",
        rf"\begin{{tabular}}{{{alignment}}}",
        *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}",
        r"\end{adjustbox}",
        r"\end{table*}",
    ]
    return "\n".join([*lines, ""])
