import pandas as pd
import pytest

from idiolect.config.layers import stack
from idiolect.errors import IdiolectError
from idiolect.files import write_json
from idiolect.methods.folder import Description, write_description
from idiolect.report.cost import project_cost
from idiolect.workflow.downloads.addresses import check_addresses
from idiolect.workflow.preflight import plan_preflight
from support.project import ROOT

QUICK = {"attempts": 2, "first_wait_seconds": 0.001}


def preflight(**paper):
    overrides = {"study": "preflight", "preflight": {"paper": paper}}
    return plan_preflight(stack(ROOT / "config", overrides, [], None), ROOT / "config")


def test_the_paper_study_is_planned_at_the_papers_size():
    planned = preflight()
    assert (len(planned.addresses), len(planned.encoders)) == (29 + 29 + 200 + 1, 3)
    pairs = {own["name"]: (own["train"], own["dev"], own["test"]) for own in planned.trainings}
    assert pairs["amazon.sroberta"] == (616_776, 154_194, 770_970)
    assert pairs["amazon.contrastive"][0] == 616_776 / 2
    assert pairs["reddit.sroberta"][0] == round(55_368 * 0.6 * 12)
    assert pairs["amazon.sroberta.random"] == (218_442, 38_548, 154_194)
    assert "amazon.glad" not in pairs


def test_the_cost_by_hand(tmp_path):
    write_description(tmp_path / "m", Description("siamese", {"max_tokens": 100}, 0.5))
    job = {"training_pairs_a_second": 40, "processes": 2, "computed": "bf16 on a card"}
    write_json(tmp_path / "job.json", job)
    pd.DataFrame({"text": ["word, " * 25]}).to_parquet(tmp_path / "corpus")
    # One card does 20 pairs a second at 50 tokens, so 10 at 100. This is 72,000 pairs' work.
    work = {"epochs": 2, "max_tokens": 100, "train": 30_000, "dev": 6000, "test": 18_000}
    trainings = [
        work | {"name": name, "recipe": name.strip("12")}
        for name in ("siamese1", "siamese2", "lstm")
    ]
    cost = project_cost([(tmp_path / "m", tmp_path / "job.json", tmp_path / "corpus")], trainings)
    assert "m: 40.0 pairs a second, at 50 words and marks a text (bf16 on a card; 2 proc" in cost
    assert "2 networks take 4.0 hours" in cost
    assert "left out: lstm" in cost


@pytest.mark.parametrize(("share", "works"), [(0.25, True), (0.2, False)])
def test_each_address_is_tried_and_a_dead_one_is_named(server, share, works):
    parts = ["a", "b", "c", "gone"]
    (server.root / "subreddit-groupings.txt").write_text("a~-~z")
    (folder := server.root / "corpus-zipped/a~-~z").mkdir(parents=True)
    for part in parts[:3]:
        (folder / f"{part}.corpus.zip").write_bytes(b"PK")
    reddit = {"base": server.url, "parts": parts, "max_missing_share": share}
    addresses = preflight(corpora={"amazon": None, "blogs": None, "reddit": reddit}).addresses
    if works:
        found = check_addresses(addresses, [], QUICK)
    else:
        with pytest.raises(IdiolectError) as refusal:
            check_addresses(addresses, [], QUICK)
        found = str(refusal.value)
    assert found.startswith("3 of 4 download addresses")
    assert "gone.corpus.zip: the server answered 404" in found
