"""Recognising a corpus, its limits, reshaping it, auditing it, and the study that it gets."""

import gzip
import json
import shutil
import zipfile
from random import Random

import pandas as pd
import polars as pl
import pytest
import yaml
import zstandard

from idiolect.cli.arguments import parse
from idiolect.cli.automatic import prepare
from idiolect.cli.run import _suited_study
from idiolect.config.layers import merge
from idiolect.corpus import limits
from idiolect.corpus.filters import join
from idiolect.corpus.simulated import simulate_reviews
from idiolect.experiments.audit import audit_rows, near_copy_groups
from idiolect.workflow.installation import planned
from idiolect.workflow.opening import opened
from support.commands import call, result_of, write_posts
from support.generated import write_blogs, write_convokit


def prose(random, words=60):
    return " ".join(f"w{random.randrange(5000)}" for _ in range(words))


def mail(sender, body):
    return f"From: {sender}@example.org\nDate: Sun, 7 Nov 2021 14:30 +0000\n\n{body}\n> quoted\n"


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def test_each_format_is_recognised(tmp_path):
    simulate_reviews(tmp_path / "amazon", 3)
    write_blogs(tmp_path / "blogs", 3)
    write_convokit(tmp_path / "convokit", 3, ["books"])
    comment = {"subreddit": "s", "created_utc": 1, "link_id": "t3_a"}
    lines = [json.dumps(comment | {"author": name, "body": name}) for name in "abc"]
    (tmp_path / "pushshift").write_bytes(zstandard.compress("\n".join(lines).encode()))
    write_files(tmp_path / "mail", {f"inbox/{name}": mail(name, name) for name in "abc"})
    write_files(
        tmp_path / "folders", {f"{name}/1.txt": f"From: {name}, with love" for name in "abc"}
    )
    write_posts(tmp_path / "table", range(3))
    for path in tmp_path.iterdir():
        found = result_of("inspect", path)
        assert (found["format"], found["authors"]) == (path.name, 3)


def test_reviews_are_recognised_below_a_comment(tmp_path):
    lines = [json.dumps({"reviewerID": name, "asin": "1", "reviewText": name}) for name in "abc"]
    write_files(tmp_path, {"Books_5.json": "\n".join(["# a sample", *lines])})
    found = result_of("inspect", tmp_path / "Books_5.json")
    assert (found["format"], found["authors"], found["dropped"]) == ("amazon", 3, {"unreadable": 1})


@pytest.mark.parametrize("packed", [False, True])
def test_a_folder_for_each_author(tmp_path, packed):
    files = {"README.txt": "about", "007/a.txt": "Title: one\r\ntwo", "007/old/b.md": "deeper"}
    files |= {"NA/1.eml": mail("someone", "my own words"), "NA/photo.png": "\0"}
    path = write_files(tmp_path / "wrapper" / "corpus", files)
    path = shutil.make_archive(tmp_path / "all", "gztar", tmp_path, "wrapper") if packed else path
    with opened(path, {}) as source:
        texts = pd.read_parquet(source.cleaned).sort_values("text")
    assert texts[["author", "text"]].to_numpy().tolist() == [
        *(["007", "Title: one\ntwo"], ["007", "deeper"], ["NA", "my own words"])
    ]
    assert source.dropped == {"no author": 1}
    assert "passed over 1 other files" in source.remarks[0]


def test_inspect_counts_what_it_drops_and_judges_the_attributes(tmp_path):
    path = write_posts(tmp_path / "posts.csv", range(8))
    path.write_text(path.read_text() + ",,,,nobody's\nname0,,,x,\n\x1b[2Jx_bot,,,,beep\n")
    found = result_of("inspect", path)
    assert (found["records"], found["texts"], found["authors"], found["domains"]) == (51, 48, 8, 2)
    assert found["dropped"] == {"no author": 1, "no text": 1, "bots": 1}
    assert (found["attributes"], found["english"]) == ({"team": None}, True)
    by_team = result_of("inspect", path, "--author-column", "team", "--domain-column", "none")
    assert (by_team["authors"], by_team["domains"]) == (2, 0)
    assert "author from user, text from body" in call("inspect", path)
    assert "nearest valid one is 'posts.csv'" in call("inspect", tmp_path / "post.csv", status=2)


def test_a_bomb_a_huge_record_and_endless_nesting_are_refused(tmp_path):
    (tmp_path / "bomb.csv.gz").write_bytes(gzip.compress(b"user,text\n" + b"a,b\n" * 2 * 10**7))
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", bytes(8 * 10**7))
    (tmp_path / "long.csv").write_bytes(b"user,text\na," + b"x" * limits.LONGEST_RECORD)
    nested = b"user,text\na,b"
    for _ in range(7):
        nested = gzip.compress(nested)
    (tmp_path / "nested").write_bytes(nested)
    for name, message in {
        "bomb.csv.gz": "more than 200 times its size",
        "bomb.zip": "more than 200 times its size",
        "long.csv": "a record of more than 16 MiB",
        "nested": "packed more than 6 deep",
    }.items():
        assert message in call("inspect", tmp_path / name, status=2)


def prepared(tmp_path, rows, **filters):
    pd.DataFrame(rows, columns=["author", "text"]).to_csv(tmp_path / "posts.csv", index=False)
    with opened(tmp_path / "posts.csv", {}) as source:
        settings = {"filters": {"min_texts_per_domain": 1} | filters}
        paths = prepare(source, planned(merge(source.config, settings)))
        return [shutil.copy(path, tmp_path) for path in paths], source.funnel.rows


def test_windows_cover_a_document_and_never_pair_with_each_other(tmp_path):
    random = Random(0)
    rows = [(f"a{number // 2}", prose(random, 310)) for number in range(40)]
    (corpus, _, pairs), funnel = prepared(tmp_path, rows, window_words=100)
    texts, pairs = pd.read_parquet(corpus).set_index("text_id"), pd.read_parquet(pairs)
    assert sorted(texts.groupby("document").text.agg(" ".join)) == sorted(text for _, text in rows)
    assert len(texts) == funnel[-1]["texts"] == 120
    assert pairs.same_author.sum() == 120
    assert (texts.document[pairs.a].to_numpy() != texts.document[pairs.b].to_numpy()).all()


def test_short_texts_are_joined_within_an_author_and_a_domain():
    given = [("a", 1, "x y"), ("a", 1, "long " * 4), ("a", 1, "z w"), ("a", 1, "v"), ("a", 2, "u")]
    texts = [
        {"author": a, "domain": domain, "thread": None, "item": None, "text": t}
        for a, domain, t in given
    ]
    assert [row["text"] for row in join(texts, 4)] == ["long " * 4, "x y\nz w", "v", "u"]


def test_near_copies_match_brute_force_where_that_is_clear():
    random = Random(0)
    texts = [prose(random) for _ in range(200)] + ["!!", "a"]
    texts += [f"Hello {text.upper()[:-20]} bye" for text in texts[:50]]
    texts += [" ".join(text.split()[:10]) + prose(random, 50) for text in texts[50:100]]
    groups = near_copy_groups([pl.Series(texts[:130]), pl.Series(texts[130:])])
    assert (groups[:50] == groups[202:252]).all()
    assert len(set(groups)) == len(texts) - 50


def test_the_audit_finds_what_was_planted(tmp_path):
    random = Random(0)
    rows = [(f"a{number // 4}", prose(random)) for number in range(120)]
    rows += [("a0", rows[0][1]), ("a1", f"well {rows[4][1]}"), ("a2", f"{rows[12][1]} indeed")]
    rows += [("signer", f"{prose(random)} kind regards") for _ in range(4)]
    rows += [("robot", f"Your daily weather report {prose(random)}") for _ in range(4)]
    rows += [("maria.smith@x.org", f"{start} {prose(random)}") for start in ("Maria", "smithy")]
    (corpus, splits, pairs), funnel = prepared(tmp_path, rows)
    found = {row["check"]: row for row in audit_rows(corpus, splits, pairs, funnel)}
    split_of = pd.read_parquet(splits).set_index("author").split
    assert {check: row.get("found") for check, row in found.items()}.items() >= {
        "copies of an author's own text": 1,
        "near copies by the same author": 2,
        "near copies across authors": 2,
        "near copies across splits": 2 * (split_of["a2"] != split_of["a3"]),
        "texts that name their author": 1,
        "repeated signatures": 1,
        "likely bots": 1,
    }.items()
    assert found["domain alone, on the test pairs"]["auc"] == 0.5

    texts = pd.read_parquet(corpus)
    texts.assign(domain=texts.author).to_parquet(corpus)
    assert audit_rows(corpus, splits, pairs, funnel)[-1]["auc"] == 1


def suited(path, *options, gpu=False):
    study = _suited_study(parse(["run", "--corpus", str(path), *options]), gpu, path.parent)
    return study, planned(yaml.safe_load(yaml.safe_dump(study.config)))


def test_a_study_is_suited_to_the_data_and_the_machine(tmp_path):
    path = write_posts(tmp_path / "paper.csv", range(12))
    (chosen, small), (_, large) = suited(path), suited(path, gpu=True)
    assert (small.name, list(small.corpora)) == ("paper-corpus", ["paper-corpus"])
    assert [plan.models["sroberta"].settings["layers"] for plan in (small, large)] == [1, None]
    assert small.corpora[small.name].plan.attributes == ["team"]
    assert list(chosen.skipped) == ["sbert, adhominem and the concat models", "probing team"]
    assert chosen.skipped["probing team"] == "fewer than 2 groups have 4 test authors"

    random = Random(0)
    rows = [(f"α{n % 9}", " ".join(f"λέξη{random.random()}" for _ in range(9))) for n in range(300)]
    pd.DataFrame(rows, columns=["user", "text"]).to_csv(path, index=False)
    chosen, greek = suited(path)
    assert greek.corpora[greek.name].filters["join_short"]
    assert "xlm" in greek.models["static"].settings["encoder"]
    assert {"probes", "stability", "word_classes", "analogies"} < set(chosen.skipped)
    assert not set(chosen.skipped) & set(greek.corpora[greek.name].plan.experiments)
    message = call("run", "--corpus", path, "--no-join-short", status=2)
    assert "'filters.min_words = 50' went from 300 texts by 9 authors to 0 texts by 0" in message
    assert "--min-words" in message
