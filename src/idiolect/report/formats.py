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
        " & ".join(" ".join(cell.split()).translate(LATEX) for cell in row) + r" \\"
        for row in [table.headings, *table.rows]
    )
    widths = [max(len(cell) for cell in column) for column in zip(*table.rows, strict=True)]
    alignment = "".join(
        "r" if numeric else "l" if width <= LONGEST_LINE else "p{9cm}"
        for numeric, width in zip(table.numeric, widths, strict=True)
    )
    lines = [
        r"% Needs \usepackage{adjustbox,booktabs}",
        r"\begin{table*}",
        r"\centering",
        rf"\caption{{{table.caption.translate(LATEX)}}}\label{{tab:{label}}}",
        r"\begin{adjustbox}{max width=\textwidth}",
        rf"\begin{{tabular}}{{{alignment}}}",
        *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}",
        r"\end{adjustbox}",
        r"\end{table*}",
    ]
    return "\n".join([*lines, ""])
