"""The experiment that removes the layout, on authors who differ in nothing else."""

import pandas as pd

from idiolect.experiments import layout
from idiolect.methods.base import Hardware
from idiolect.methods.folder import Description, write_description

# Each pair of authors differs in one habit, which one more removal takes away.
HABITS = ["it\u2019s so", "it's so", "a\nb", "a b", "c  d", "c d", "Yes", "yes"]


class Identical:
    def score(self, pairs):
        return [a == b for a, b in pairs]


def test_each_removal_takes_away_its_own_habit(tmp_path, monkeypatch):
    pd.DataFrame({"text_id": range(8), "text": HABITS}).to_parquet(tmp_path / "corpus")
    pairs = pd.DataFrame([(n, m) for n in range(0, 8, 2) for m in (n, n + 1)], columns=["a", "b"])
    pairs = pairs.assign(author_a=pairs.a, author_b=pairs.b, same_author=pairs.a == pairs.b)
    pairs.assign(same_domain=True, split="test").to_parquet(tmp_path / "pairs")
    write_description(tmp_path / "model", Description("any", {}, 0.99))
    monkeypatch.setattr(layout, "load_model", lambda *_: Identical())
    files = (tmp_path / name for name in ("model", "corpus", "pairs"))
    rows = layout.remove_layout(*files, 20, 0, Hardware())
    assert [row["auc"] for row in rows] == [1, 7 / 8, 6 / 8, 5 / 8]
    assert [row["texts_changed"] for row in rows] == [0, 1 / 8, 2 / 8, 3 / 8]
