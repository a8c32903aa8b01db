"""From a table of reviews to Tables 12 and 13 and their verdict, by one command."""

import os
import subprocess
import sys

import pandas as pd
import pytest
import yaml

from support.commands import write_reviews
from support.project import BASELINES, ROOT, Project

pytestmark = pytest.mark.workflow

CONTROLS = ("frozen-masked", "tfidf-function")


def test_a_table_with_prices_gives_the_ses_tables(tmp_path, encoder_folder):
    write_reviews(tmp_path / "reviews.csv", 200)
    unused = {*BASELINES, "sroberta", "sbert", "tokengram"} - {"static"}
    settings = {
        "models": dict.fromkeys(unused),
        "recipes": {"static": {"shapes": 50, "width": 16}},
        "experiments": ["probes"],
        "corpus_defaults": {"simulated": True},
        "several_seeds": {"seeds": 2},
        "probed": {"extremes": 0.25},
        "probes": {"families": ["lexical", "frozen"], "batch_texts": 64},
    }
    (tmp_path / "light.yaml").write_text(yaml.safe_dump(settings))
    command = (
        "run --corpus reviews.csv --domain-column city --item-column hotel --price-column rate"
    )
    options = ["--configfile", "light.yaml", "--encoder", str(encoder_folder)]
    environment = Project(tmp_path).environment | {"PYTHONPATH": str(ROOT / "src")}
    done = subprocess.run(
        [sys.executable, "-m", "idiolect", *command.split(), *options],
        cwd=tmp_path,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "is due to the topic: it is lost when the content words are masked" in done.stdout

    results = tmp_path / "results/reviews"
    readability = pd.read_csv(results / "tables/readability.csv").set_index("measure")
    assert readability.median_b["ARI"] > readability.median_a["ARI"]
    probes = pd.read_csv(results / "tables/probes.csv").query("attribute == 'ses'")
    f1 = probes.set_index(["classifier", "split"]).f1
    assert f1["tfidf-function", "by author and item"] > 0.7
    assert f1["tfidf-function", "shuffled"] < 0.6
    assert (results / "models/reviews/static.seed-2").is_dir()
    claim = pd.read_csv(results / "claims.csv").query("claim.str.contains('status')").iloc[0]
    decisive = [("frozen", "by author"), *((name, "by author and item") for name in CONTROLS)]
    assert claim.figures == " / ".join(f"{f1[row]:.3f}" for row in decisive)
    assert claim.stand_in == "the data are simulated; static is not the paper's model"
