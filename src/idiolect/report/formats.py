"""A table as Markdown and as LaTeX. Whatever a cell holds stays text."""

import re

from idiolect.report.layouts import Layout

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
