import shutil

import pytest

from idiolect.files import sha256_of
from support.encoders import build_encoder
from support.generated import CATEGORIES, write_amazon, write_blogs, write_convokit
from support.project import TINY, Project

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
    project.configure(
        {
            "study": "controls",
            "corpora": {
                "planted": reviews | {"base": "planted", "prices": "metaFiles2"},
                "shuffled": reviews | {"base": "shuffled", "models": ["sroberta", "domain"]},
            },
            "recipes": {"siamese": TINY | {"encoder": "tiny-roberta"}},
            "models": {"sbert": {"encoder": "tiny-bert"}},
            "verification": {"bootstrap_samples": 200},
            "hardware": {"gpu": False},
        }
    )
    return project


@pytest.fixture(scope="session")
def finished(unrun, tmp_path_factory):
    project = unrun.copy(tmp_path_factory.mktemp("finished") / "project")
    project.run()
    return project


@pytest.fixture
def paper(tmp_path, server, encoder_folder):
    """The paper study, shrunk by config, with simulated files at the real servers' paths."""
    amazon = "public_datasets/data/amazon_v2"
    reddit = "convokit/datasets/subreddit-corpus"
    blogs = "~koppel/blogs"
    write_amazon(server.root / amazon, authors=30, categories=CATEGORIES[:2])
    write_convokit(server.root / reddit, 30, SUBREDDITS)
    write_blogs(server.root / blogs / "blogs.zip", 30)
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
            "verification": {"bootstrap_samples": 50},
            "retrieval": {"first_wait_seconds": 0.1},
        }
    )
    return project
