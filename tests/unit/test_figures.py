import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

from idiolect.report.figures import plot_figure
from idiolect.report.tables import read_table, write_table
from support.exhibits import drawing, drawn

COMMON = {"corpus": "$a_$", "model": "m", "train_pairs": 8, "note": "simulated data"}


@pytest.fixture
def table(tmp_path):
    def write(**columns):
        write_table(pd.DataFrame(COMMON | columns), tmp_path / "table.csv")
        return read_table(tmp_path / "table.csv")

    return write


def words_in(figure):
    return " ".join(text.get_text() for text in figure.findobj(Text))


def test_many_authors_are_binned_and_all_counted(table, tmp_path):
    x, y, z = np.random.default_rng(0).normal(0.7, 0.05, (3, 5000))
    rows = table(distinctiveness=x, consistency=(x + y) / 2, random_group=z - 0.3)
    figure = drawn("joint", rows)
    assert figure.axes[0].collections[0].get_array().sum() == 5000
    assert "5,000 authors" in words_in(figure)
    for axes in drawn("distributions", rows).axes:
        assert [bars.get_data().values.sum() for bars in axes.patches] == pytest.approx(
            [100] * len(axes.patches)
        )
    outputs = [tmp_path / name for name in ("first.pdf", "second.pdf")]
    for output in outputs:
        plot_figure(drawing("joint"), tmp_path / "table.csv", "$a_$", [output])
    assert outputs[0].read_bytes() == outputs[1].read_bytes()


def test_domains_are_shares_of_each_group(table):
    rows = table(attribute="ses", group=["low", "low", "high"], domain=list("abb"), texts=[1, 3, 5])
    (axes,) = drawn("domains", rows).axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["b", "a"]
    assert {bars.get_label(): list(bars.datavalues) for bars in axes.containers} == {
        "high": [100, 0],
        "low": [75, 25],
    }


def test_a_panel_with_no_data_gives_the_reason(table):
    note = "simulated data; not run: too few"
    shifts = table(shift="s", graded=[False, True], note=note)
    assert words_in(drawn("compositionality", shifts)).count("not run: too few") == 2
    assert "not run: too few" in words_in(drawn("domains", table(attribute=["ses"], note=note)))
