"""Parquet files as data frames."""

import builtins

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from idiolect.frames import read_frame

PAIRS = pd.DataFrame({"a": [3, 1, 2], "split": ["test", "dev", "test"], "author": ["x", None, "z"]})


@pytest.mark.parametrize("folder", ["plain", "split=train", "s3:{a}*"])
def test_the_chosen_rows_and_columns_are_read_whatever_the_folder_is_called(tmp_path, folder):
    path = tmp_path / folder / "pairs.parquet"
    path.parent.mkdir()
    PAIRS.to_parquet(path)
    assert_frame_equal(read_frame(path), PAIRS)
    chosen = read_frame(path, columns=["a"], filters=[("split", "==", "test")])
    assert chosen.to_dict("list") == {"a": [3, 2]}


def test_arrow_is_lent_no_python_file_which_could_hang_the_exit(tmp_path, monkeypatch):
    PAIRS.to_parquet(path := tmp_path / "pairs.parquet")
    opened, opening = [], builtins.open

    def noting(file, *rest, **named):
        opened.append(str(file))
        return opening(file, *rest, **named)

    monkeypatch.setattr(builtins, "open", noting)
    read_frame(path)
    assert str(path) not in opened
