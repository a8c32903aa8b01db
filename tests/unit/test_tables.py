import csv

import pandas as pd

from idiolect.report.tables import read_table, write_table
from idiolect.report.typesetting import Presentation, as_latex, as_markdown, lay_out


def laid_out(tmp_path, **row):
    write_table(pd.DataFrame([row]), tmp_path / "table.csv")
    return lay_out(read_table(tmp_path / "table.csv"), Presentation("A caption."))


def test_an_interval_stands_beside_its_figure(tmp_path):
    table = laid_out(
        tmp_path, corpus="007", auc=0.71234, auc_low=0.7, auc_high=0.8, test_pairs=1200, note=""
    )
    assert as_markdown(table).splitlines()[2:] == [
        "| Corpus | AUC | Test pairs |",
        "| --- | ---: | ---: |",
        "| 007 | 0.712 [0.700, 0.800] | 1,200 |",
    ]
    assert r"007 & 0.712 {[}0.700, 0.800{]} & 1,200 \\" in as_latex(table, "verification")


def test_a_terminals_codes_do_not_reach_a_table(tmp_path):
    table = laid_out(tmp_path, corpus="\x1b[31m=red\x07\u202e")
    assert (tmp_path / "table.csv").read_text() == "corpus\n'=red\n"
    assert table.rows == [["=red"]]


def test_text_stays_text(tmp_path):
    table = laid_out(tmp_path, corpus="=a|<b>_*c*[d](e)\n\\f 5%")
    assert "'=a|" in (tmp_path / "table.csv").read_text()
    assert r"| =a\|\<b\>\_\*c\*[d\](e) \\f 5% |" in as_markdown(table)
    latex = r"=a\textbar{}\textless{}b\textgreater{}\_{*}c{*}{[}d{]}(e) \textbackslash{}f 5\% \\"
    assert latex in as_latex(table, "verification")


def test_no_cell_starts_a_formula_wherever_a_spreadsheet_splits_the_rows(tmp_path):
    names = ["a;=1+1", "b\t@A1", 'c;"+1', "d\n-1", "e;'=1", "=f", "g; h"]
    table = pd.DataFrame([names, names[::-1]], columns=names)
    write_table(table, path := tmp_path / "table.csv")
    for delimiter in ",;\t":
        rows = csv.reader(path.read_text().splitlines(), delimiter=delimiter)
        assert not [cell for row in rows for cell in row if cell.startswith(tuple("=+-@"))]
    assert read_table(path).to_dict() == table.to_dict()
