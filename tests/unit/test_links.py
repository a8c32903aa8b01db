"""Linking accounts, on simulated writers."""

import re
from random import Random

import numpy as np
import pandas as pd
import pytest
from lxml import html
from scipy.stats import norm

import idiolect
from idiolect.corpus.words import first_words
from idiolect.forensic import search
from idiolect.forensic.habits import Habits
from idiolect.forensic.links import estimated_share
from idiolect.report.tables import read_table
from support.commands import GREEK, call, result_of, text_by

AUTO = idiolect.load("auto")


def account(writer, name, texts=4):
    """Each writer also has some words of her own, as real ones do."""
    own, random = [f"{Random(f'{writer} {n}').getrandbits(24):x}" for n in range(20)], Random(name)
    written = [text_by(writer, f"{name} {n}", 2) for n in range(texts)]
    return [re.sub(r"\.", lambda _: f" {random.choice(own)}.", text, count=4) for text in written]


def forum(writers, second):
    accounts = {f"first{n}": account(n, f"first{n}") for n in writers}
    return accounts | {f"second{n}": account(n, f"second{n}") for n in second}


def is_true(links):
    return links["a"].str.extract(r"(\d+)")[0] == links["b"].str.extract(r"(\d+)")[0]


def test_probabilities_are_what_happens_and_the_share_is_estimated():
    found = AUTO.link(forum(range(100), range(25)))
    links = found.links.assign(true=is_true(found.links))
    assert (len(links), links["score"].is_monotonic_decreasing) == (found.pairs_searched, True)
    assert links["true"][:25].mean() > 0.7
    assert found.share * found.pairs_searched == pytest.approx(22, abs=16)
    likely = links.query("probability > 0.5")
    assert len(likely) >= 10
    assert likely["true"].mean() > likely["probability"].mean() - 0.15
    odds = links["likelihood_ratio"] * found.share / (1 - found.share)
    assert links["probability"].to_numpy() == pytest.approx(odds / (1 + odds))


@pytest.mark.parametrize("start", [1000, 2000])
def test_a_forum_without_second_accounts_has_no_sure_link(start):
    assert AUTO.link(forum(range(start, start + 100), [])).links["probability"].max() < 0.9


def test_the_share_of_a_known_mixture():
    scores = np.random.default_rng(0).normal(4 * (np.arange(100_000) < 200))
    llr = norm.logpdf(scores, 4) - norm.logpdf(scores)
    assert estimated_share(llr, 100_000) == pytest.approx(0.002, rel=0.15)


def test_three_accounts_of_one_writer_form_one_group():
    puppets = {f"puppet{n}": account(7000, f"puppet{n}") for n in range(3)}
    assert AUTO.link(forum(range(70), range(8)) | puppets, share=0.04).groups[0] == [*puppets]


def test_many_accounts_of_one_writer_do_not_hide_each_other_but_a_subjects_do():
    puppets = {
        f"puppet{n}": [text.replace(" the ", " teh ~ ") for text in account(7000, f"puppet{n}")]
        for n in range(8)
    }
    random, subject = Random(0), [f"zeppelin{n}" for n in range(12)]
    fans = {
        f"fan{n}": [f"{text} {' '.join(random.sample(subject, 6))}" for text in account(n, n)]
        for n in range(8000, 8008)
    }
    found = AUTO.link(forum(range(100), []) | puppets | fans)
    sure = found.links.query("probability > 0.9")
    assert found.groups[0] == [*puppets]
    assert {*sure["a"], *sure["b"]} == {*puppets}


def test_a_second_language_that_two_accounts_use_does_not_link_them():
    accounts, words = forum(range(80), range(15)), GREEK.split()
    for name in ("first70", "first71"):
        accounts[name] += [" ".join(Random(f"{name}{n}").choices(words, k=80)) for n in range(2)]
    found = AUTO.link(accounts)
    assert found.links.query("a == 'first70' and b == 'first71'")["probability"].item() < 0.1
    assert [(c.kind, c.figures) for c in found.cautions] == [("foreign_documents", {"count": 4})]
    assert len(found.texts["first70"]) == 4


def test_each_sides_best_pairs_are_those_of_a_plain_search(monkeypatch):
    sides = [*forum(range(60), range(5)).values()]
    pairs, scores = search.Search(AUTO.method, sides).best_pairs()
    every = dict(zip(map(tuple, pairs.tolist()), scores, strict=True))
    monkeypatch.setattr(search, "FEW", 10)
    monkeypatch.setattr(search, "CELLS_AT_ONCE", 500)
    pairs, scores = search.Search(AUTO.method, sides).best_pairs()
    assert scores == pytest.approx([every[a, b] for a, b in pairs.tolist()], abs=1e-3)
    assert set(sorted(every, key=every.get)[-30:]) <= {*map(tuple, pairs.tolist())}


def test_copies_and_a_shared_thread_make_no_link():
    accounts, quoted = forum(range(60), []), text_by(900, "quoted", 3)
    rows = [(name, None, text) for name, own in accounts.items() for text in own]
    rows += [
        (name, None, f"{text_by(n, name)} {quoted}") for n, name in enumerate(["first0", "first1"])
    ]
    rows += [
        (f"bot{n}", None, f"{n} {k} {first_words(text_by(901, 1), 40)}")
        for n in range(2)
        for k in range(3)
    ]
    for n in (2, 3):
        words = np.random.default_rng(n).choice([f"zeppelin{k}" for k in range(40)], 400)
        rows.append((f"first{n}", "debate", " ".join([*words, text_by(n, f"debate {n}", 4)])))
    table = pd.DataFrame([*rows, ("greek", None, GREEK)], columns=["author", "thread", "text"])
    found, unthreaded = AUTO.link(table), AUTO.link(table.drop(columns="thread"))
    assert unthreaded.links.loc[0, ["a", "b"]].tolist() == ["first2", "first3"]
    suspects = found.links.head(5)[["a", "b"]].to_numpy().tolist()
    assert ["first0", "first1"] not in suspects and ["first2", "first3"] not in suspects
    assert found.copies[["a", "b"]].to_numpy().tolist() == [["bot0", "bot1"], ["first0", "first1"]]
    assert [*found.left_out.values()] == [["bot0", "bot1"], ["greek"]]


@pytest.mark.parametrize("kind", ["folder", "table"])
def test_unsigned_texts_are_grouped_and_get_no_probability(tmp_path, kind):
    texts = [account(n % 4, f"essay{n}", 1)[0] for n in range(16)]
    source, names = tmp_path / "essays", [f"essay_{n:02}.txt" for n in range(16)]
    source.mkdir()
    for name, text in zip(names, texts, strict=True):
        (source / name).write_text(text)
    if kind == "table":
        source, names = tmp_path / "essays.csv", [f"row {n + 1}" for n in range(16)]
        pd.DataFrame({"text": texts}).to_csv(source)
    found = result_of("link", "auto", source, "-o", tmp_path / "out")
    assert {frozenset(group) for group in found["groups"]} == {
        frozenset(names[n::4]) for n in range(4)
    }
    assert {(link["likelihood_ratio"], link["probability"]) for link in found["links"]} == {
        (None, None)
    }
    assert "No probability can be given" in call("link", "auto", source)


def test_a_reference_calibrates_unsigned_texts(model):
    texts = [account(n % 30, f"essay{n}", 1)[0] for n in range(36)]
    found = idiolect.load(model).link(texts, forum(range(100, 140), []), share=0.01)
    assert found.share == 0.01
    assert abs(int(found.links["a"][0]) - int(found.links["b"][0])) == 30
    assert found.links["probability"][0] > 0.5


def test_a_habit_is_shared_rare_and_no_name():
    accounts = {f"n{n}": account(n, n) for n in range(30)}
    for name in ("fern", "moss"):
        accounts[name] = [f"{text} ~~ Thornbury fern" for text in account(name, name)]
    usual = Habits([*accounts.values()])
    habits = [*filter(usual.is_plain, usual.shared(accounts["fern"], accounts["moss"], True))]
    assert ("~" in habits[0].written, habits[0].others) == (True, 0)
    assert all(habit.others <= 0.1 and "fern" not in habit.written for habit in habits)


def test_the_page_hides_names_and_keeps_them_as_text(tmp_path):
    accounts = forum(range(40), range(1, 8)) | {"=<b>$0^$": account(0, "hostile")}
    rows = [(name, text) for name, own in accounts.items() for text in own]
    pd.DataFrame(rows, columns=["user", "text"]).to_csv(posts := tmp_path / "posts.csv")
    command = ["link", "auto", posts, "-o", out := tmp_path / "out", "--top", "7"]
    found, page = result_of(*command), (out / "index.html").read_text()
    assert (len(found["links"]), ["=<b>$0^$", "first0"] in found["groups"]) == (7, True)
    assert "first" not in html.fromstring(page).xpath("string(//body)")
    assert page.count('src="data:image/png') == 1
    assert sorted(read_table(out / "accounts.csv")["account"]) == sorted(accounts)
    assert "'=<b>" in (out / "groups.csv").read_text()
    assert "probability" in call(*command, "--show-names")
    assert "=<b>$0^$" in html.fromstring((out / "index.html").read_text()).xpath("//bdi/text()")
    (out / "index.html").write_text("mine")
    assert "not from an earlier `link`" in call(*command, status=2)
    assert "takes `auto`" in call("link", "delta", posts, status=2)
