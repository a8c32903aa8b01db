"""The study that fits the hedge, on simulated registers that differ in their punctuation."""

import pandas as pd
import pytest

from support.commands import text_by
from support.project import Project

pytestmark = pytest.mark.workflow
JOINTS = {"stops": ". ", "commas": ", and so ", "dashes": " - it was - ", "asides": " (not bad): "}


def test_a_hedge_that_has_not_seen_a_register_keeps_its_ratios_harmless(tmp_path):
    project, corpora = Project.clone(tmp_path), {}
    for name, joint in JOINTS.items():
        rows = [
            (f"{name}{n}", text_by(f"{name}{n}", f"{name} {n} {k}", 2).replace(". ", joint))
            for n in range(30)
            for k in range(4)
        ]
        pd.DataFrame(rows, columns=["author", "text"]).to_csv(tmp_path / f"{name}.csv")
        corpora[name] = {"format": "table", "source": f"{name}.csv", "simulated": True}
        corpora[name] |= {"models": ["domain"], "experiments": ["registers"] * (name == "stops")}
    settings = {"filters": {"min_texts_per_domain": 1}, "hardware": {"gpu": False}}
    project.configure({"study": "mine", "corpora": corpora, **settings})
    project.run("--", "results/mine/tables/registers.csv", "results/mine/tables/hedge.csv")
    means = project.table("mine", "registers").query("reference == 'mean'").set_index("kind")
    assert means.cllr["fitting"] < 0.8
    assert means.cllr["another register"] < 1.05
    assert means.misleading["another register"] < 0.1
    assert means.no_ratio["fitting"] < 0.1 < means.no_ratio["another register"]
    assert project.table("mine", "hedge").misfit_slope.min() > 0
