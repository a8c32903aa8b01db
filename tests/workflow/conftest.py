import shutil

import pytest

from idiolect.files import sha256_of
from support.encoders import build_encoder
from support.generated import CATEGORIES, write_amazon, write_blogs, write_convokit
from support.project import BASELINES, SIDE_BY_SIDE, TINY, UNTRAINED, Project
from support.server import serve

FINGERPRINT_EXPERIMENTS = ["split_half", "stability", "sociolects", "influence"]
SUBREDDITS = ["AskReddit", "books", "science"]


@pytest.fixture(scope="session")
def unrun(tmp_path_factory):
    """A study of simulated reviews: one corpus with planted habits, one with authors shuffled."""
    project = Project.clone(tmp_path_factory.mktemp("unrun"))
    write_amazon(project.folder / "planted", authors=150)
    write_amazon(project.folder / "shuffled", authors=300, shuffle_authors=True)
    build_encoder(project.folder / "tiny-roberta")
    build_encoder(project.folder / "tiny-bert", "bert")
    reviews = {"format": "amazon", "simulated": True, "source": "categoryFilesSmall"}
    enough = {"max_tokens": 64, "learning_rate": 2e-3, "epochs": 5}
    project.configure(
        {
            "study": "controls",
            "corpora": {
                "planted": reviews | {"base": "planted", "prices": "metaFiles2"},
                "shuffled": reviews | {"base": "shuffled", "models": ["sroberta", "domain"]},
            },
            "recipes": {"siamese": TINY | enough | {"encoder": "tiny-roberta"}},
            "models": dict.fromkeys(BASELINES) | {"sbert": {"encoder": "tiny-bert"}},
            "pairs": {"per_training_author": 18},
            "experiments": [],
            "verification": {"bootstrap_samples": 200},
            "hardware": SIDE_BY_SIDE | {"gpu": False},
        }
    )
    return project


@pytest.fixture(scope="session")
def finished(unrun, tmp_path_factory):
    project = unrun.copy(tmp_path_factory.mktemp("finished") / "project")
    project.run()
    return project


def shrunk_paper_study(tmp_path, server, encoder_folder):
    """The paper study, shrunk by config, with simulated files at the real servers' paths."""
    amazon = "public_datasets/data/amazon_v2"
    reddit = "convokit/datasets/subreddit-corpus"
    blogs = "~koppel/blogs"
    write_amazon(server.root / amazon, authors=60, categories=CATEGORIES[:2])
    write_convokit(server.root / reddit, 30, SUBREDDITS)
    write_blogs(server.root / blogs / "blogs.zip", 40)
    shutil.copytree(encoder_folder, server.root / "hub/FacebookAI/roberta-base")
    build_encoder(server.root / "hub/google-bert/bert-base-uncased", "bert")

    project = Project.clone(tmp_path / "project")
    project.environment["HF_ENDPOINT"] = server.url
    project.configure(
        {
            "corpus_defaults": {"simulated": True},
            "corpora": {
                "amazon": {"base": f"{server.url}/{amazon}", "parts": CATEGORIES[:2]},
                "reddit": {
                    "base": f"{server.url}/{reddit}",
                    "parts": SUBREDDITS,
                    "filters": {"min_domains": 3},
                },
                "blogs": {
                    "base": f"{server.url}/{blogs}",
                    "checksums": {"blogs.zip": sha256_of(server.root / blogs / "blogs.zip")},
                },
            },
            "recipes": {"siamese": {"layers": 1, "epochs": 1}},
            "models": {"topic": None},
            "verification": {"bootstrap_samples": 50},
            "retrieval": {"first_wait_seconds": 0.1},
        }
    )
    return project


@pytest.fixture
def paper(tmp_path, server, encoder_folder):
    return shrunk_paper_study(tmp_path, server, encoder_folder)


@pytest.fixture(scope="session")
def finished_paper(tmp_path_factory, encoder_folder):
    """Every experiment on Amazon, but for the fingerprints, which the blogs have."""
    folder = tmp_path_factory.mktemp("paper")
    few = {"models": ["glad", "domain"]}
    with serve(folder / "served") as server:
        project = shrunk_paper_study(folder, server, encoder_folder)
        project.configure(
            {
                "study": "paper",
                "corpora": {
                    "reddit": few | {"experiments": []},
                    "blogs": few
                    | {
                        "experiments": ["probes", *FINGERPRINT_EXPERIMENTS],
                        "probed": {"attributes": "gender"},
                    },
                },
                "recipes": {
                    "siamese": TINY | {"epochs": 1},
                    "contrastive": TINY | {"epochs": 1, "shapes": 50, "width": 16},
                    "static": {"shapes": 50, "width": 16},
                    "lstm": {"width": 16, "epochs": 1},
                    "adhominem": {"epochs": 1, "max_pairs": 64},
                    "fvd": {"epochs": 2, "max_pairs": 64},
                },
                "models": dict.fromkeys(["sbert", "untrained", *UNTRAINED[:-1]]),
                "tokenizers": dict.fromkeys(["word-50k", "bert-uncased", "bert-cased"]),
                "analysed": {"ablated": ["sroberta"], "compared": ["lstm-roberta"]},
                "sweep": [{"alpha": 5}, {"alpha": 30}],
                "analogies": {"texts": 20, "graded_texts": 20, "graded_markers": 2},
                "probed": {"extremes": 0.25, "max_texts": 120},
                "probes": {"seeds": 1, "epochs": 1},
                "fingerprints": {"methods": ["pv-dm", "fused"], "mapped": ["fused"]},
                "calibration": {"models": ["glad"]},
                "layout": {"models": ["ngram"]},
                "transfer": {"min_words": 50},
                "population": {"min_texts": 4},
                "split_half": {"authors": [10, 40], "dimensions": [8, 16], "texts": [2, 4]},
                "stability": {"min_texts": 3},
                "influence": {"alpha": 0.2},
                "hardware": SIDE_BY_SIDE | {"gpu": False},
            }
        )
        server.faults += [503, 503]
        project.run()
    return project
