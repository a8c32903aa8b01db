"""Texts as cells that no spreadsheet runs."""

import re

# A spreadsheet would run a text that starts like a formula. One that splits rows at semicolons or
# tabs starts cells within ours, whatever their quotation marks.
CELL_START, FORMULA = r"(?:^|(?<=[;\t\r\n]))", r"""(?=["']*[=+@\t\r-])"""


def inert(cell: str) -> str:
    return re.sub(CELL_START + FORMULA, "'", cell)


def as_it_was(cell: str) -> str:
    return re.sub(f"{CELL_START}'{FORMULA}", "", cell)
