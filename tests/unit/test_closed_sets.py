"""Attribution among candidates, and the commands of the methods that need no training."""

import json
import shutil
from random import Random

import numpy as np
import pandas as pd
import pytest

import idiolect
from idiolect.corpus.words import first_words
from idiolect.forensic.amounts import draws_of
from idiolect.forensic.attribution import Candidates
from idiolect.forensic.copies import runs
from idiolect.forensic.open_set import OpenSet, independent_trials
from idiolect.methods.models import untrained_method
from idiolect.text.coded import CodedText
from idiolect.text.samples import scrambled
from support.commands import GREEK, call, result_of, text_by, write_posts

METHODS = ["auto", "delta", "svm", "impostors", "lambdag"]
WORDS = [f"{a}{b}{c}" for a in "bdfgklmnprst" for b in "aeiou" for c in ("", "n", "st", "ly")]


def styleless(seed, words=120):
    random = Random(seed)
    drawn = random.choices(WORDS, [1 / (rank + 1) for rank in range(len(WORDS))], k=words)
    return " ".join(word + "." * (random.random() < 0.1) for word in drawn)


def write_folders(folder, counts):
    for author, count in enumerate(counts):
        (folder / f"name{author}").mkdir(parents=True)
        for seed in range(count):
            (folder / f"name{author}" / f"{seed}.txt").write_text(
                text_by(author, f"{author}.{seed}", 3)
            )
    return folder


def write_problems(folder, authors, newline="\n"):
    lines = []
    for number, author in enumerate(authors):
        (home := folder / f"EN{number:03}").mkdir(parents=True)
        for seed in (1, 2):
            (home / f"known0{seed}.txt").write_text(
                text_by(author, f"{author}.{seed}", 2), "utf-8-sig"
            )
        (home / "unknown.txt").write_text(text_by(author + number % 2 * 500, author, 2))
        lines.append(f"{home.name} {'YN'[number % 2]}{newline}")
    (folder / "truth.txt").write_bytes("".join(lines).encode("utf-8-sig"))
    return folder


@pytest.fixture
def questioned(files):
    return files(**{f"q{author}.txt": text_by(author, f"q{author}", 3) for author in (0, 1, 900)})


@pytest.fixture
def method(request):
    return request.getfixturevalue("model") if request.param == "trained" else request.param


every_method = pytest.mark.parametrize("method", [*METHODS, "trained"], indirect=True)


@every_method
def test_two_candidates_with_one_text_each_get_an_answer_and_no_accuracy(
    method, tmp_path, questioned
):
    known = write_folders(tmp_path / "known", [1, 1])
    answers = result_of("attribute", method, "--closed", "--known", known, *questioned)
    assert [answer["author"] for answer in answers[:2]] == ["name0", "name1"]
    assert answers[2]["author"] in ("name0", "name1")
    assert answers[0]["accuracy"] is None
    assert any("No accuracy was measured" in warning for warning in answers[0]["warnings"])


def test_the_accuracy_is_that_of_asking_about_each_document_without_it():
    method = untrained_method("svm", {"cost": 10})
    known = {name: [styleless(f"{name}{n}") for n in range(4)] for name in "abc"}
    expected = []
    for name, documents in known.items():
        for n, document in enumerate(documents):
            rest = Candidates(method, known | {name: documents[:n] + documents[n + 1 :]})
            expected.append(rest.attribute([[document]])[0].author)
    assert Candidates(method, known).closed.validation.table["predicted"].tolist() == expected


@pytest.mark.parametrize("name", METHODS)
def test_texts_without_a_style_are_attributed_at_chance(name):
    known = {author: [styleless(f"{author}.{n}") for n in range(8)] for author in range(8)}
    assert 1 <= Candidates(idiolect.load(name).method, known).closed.validation.correct <= 16


@every_method
@pytest.mark.parametrize("surplus", ["texts", "words"])
def test_more_known_text_is_no_advantage(method, surplus):
    """No text has a style, so the 2 rich candidates of 10 deserve a fifth of the first places."""
    won = 0
    for seed in range(3):
        known = {n: [styleless(f"{seed}.{n}")] for n in range(10)}
        for n in (0, 1):
            many = [styleless(f"{seed}.{n}.{k}") for k in range(20)]
            known[n] = many if surplus == "texts" else [" ".join(many)]
        asked = [[styleless(f"q{seed}.{n}")] for n in range(40)]
        answers = Candidates(idiolect.load(method).method, known).attribute(asked)
        won += sum(answer.candidates[0]["author"] < 2 for answer in answers)
    assert won / 120 < 0.3


def test_a_draw_takes_equally_many_documents_and_together_they_take_all():
    draws = draws_of([[[0], [1]], [[2], [3], [4, 5], [6], [7]]])
    assert all(draw.shape == (2, 2) and sorted(draw[0]) == [0, 1] for draw in draws)
    assert {2, 3, 4, 6, 7} <= set(np.concatenate([draw[1] for draw in draws]))


@pytest.mark.parametrize("method", ["auto", "trained"], indirect=True)
@pytest.mark.parametrize("with_reference", [False, True])
def test_an_open_set_shows_the_ranking_and_both_errors(
    method, with_reference, tmp_path, questioned
):
    given = ["--known", write_folders(tmp_path / "known", [5] * 12), *questioned]
    given += ["--reference", write_posts(tmp_path / "o.csv", range(300, 360))] * with_reference
    answers = result_of("attribute", method, *given)
    assert [answer["candidates"][0]["author"] for answer in answers[:2]] == ["name0", "name1"]
    assert len(answers[2]["candidates"]) == 5
    assert 0 <= answers[2]["false_reject_rate"] < 1
    assert 0 < answers[2]["false_accept_rate"] <= 0.085
    assert "A true author is turned away" in call("attribute", method, *given)


def test_many_documents_by_few_authors_cannot_count_a_low_false_accept_rate():
    """Nine authors with ten documents each show no less than one in ten."""
    writers = np.arange(90) // 10
    assert independent_trials(writers + np.arange(90) % 2 / 1000, writers) == pytest.approx(9, 1e-3)
    assert independent_trials(np.arange(90.0) % 10, writers) == 90
    trials = OpenSet(np.arange(90.0), 9, 1, np.empty(0), 0, "")
    assert (trials.shows(0.09), trials.shows(0.1), trials.threshold(0.2)) == (False, True, 79)
    assert trials.threshold(0.01) == pytest.approx(44.5 + 22.5 * 4.5 * (50 ** (1 / 4.5) - 1))


@pytest.mark.parametrize("method", ["auto", "trained"], indirect=True)
@pytest.mark.parametrize(
    ("candidates", "each", "others"), [(10, 1, 0), (6, 4, 0), (25, 3, 0), (3, 3, 40)]
)
def test_outsiders_are_named_as_often_as_is_stated(method, candidates, each, others):
    model, stated, named = idiolect.load(method), [], []
    for start in range(10_000, 10_000 + (3 if others else 12) * 200, 200):
        written = {n: [text_by(n, f"{n}.{k}") for k in range(4)] for n in range(start, start + 150)}
        names = [*written]
        known = {n: written[n][:each] for n in names[:candidates]}
        reference = {n: written[n] for n in names[30 : 30 + others]} or None
        asked = [written[n][0] for n in names[70 : 150 if others else 100]]
        answers = model.attribute(known, asked, reference, false_accepts=0.1, top=1)
        stated += [answer.false_accept_rate for answer in answers if not answer.undecided]
        named += [answer.author is not None for answer in answers]
    assert len(stated) > 0.9 * len(named)
    assert 0 < np.mean(named) < 0.14
    assert set(stated) == {0.1}


@pytest.fixture(scope="module")
def lineup():
    return {f"name{n}": [text_by(n, f"{n}.{k}", 3) for k in range(3)] for n in range(12)}


@pytest.mark.parametrize("closed", [False, True])
def test_a_quotation_does_not_name_whom_it_quotes(lineup, closed):
    note, post, auto = first_words(text_by(50, 1), 14), text_by(900, 2, 4), idiolect.load("auto")
    known = lineup | {"quoted": [note, text_by(50, 3, 3)]}
    plain, quoting = auto.attribute(known, [post, f"{note} {post}"], closed=closed)
    assert quoting.table["score"].tolist() == pytest.approx(plain.table["score"].tolist(), abs=1e-4)
    assert (quoting.author, quoting.filed_under) == (plain.author, [])
    assert quoting.author != "quoted"


def test_no_answer_depends_on_another_questioned_text_or_on_a_label(lineup):
    known, auto = {name: [" ".join(own)] for name, own in lineup.items()}, idiolect.load("auto")
    hers, excerpt = text_by(3, "new", 3), lineup["name3"][1]
    copy, other = auto.attribute(known, [excerpt, hers], closed=True)
    alone = auto.attribute(known, hers, closed=True)
    assert (other.author, other.warnings) == ("name3", alone.warnings)
    assert other.table["score"].tolist() == pytest.approx(alone.table["score"].tolist(), abs=1e-4)
    assert (copy.author, copy.undecided, copy.filed_under) == (None, True, ["name3"])
    misfiled = auto.attribute(lineup | {"name5": [*lineup["name5"], hers]}, hers, closed=True)
    assert (misfiled.author, misfiled.filed_under) == ("name3", ["name5"])


def test_drafts_raise_no_accuracy():
    known = {author: [styleless(f"{author}.{n}") for n in range(4)] for author in "abcdef"}
    drafted = {n: own + [f"{t.replace('ba ', 'bo ')} ba" for t in own] for n, own in known.items()}
    auto = idiolect.load("auto")
    plain, found = (auto.attribute(given, styleless(0), closed=True) for given in (known, drafted))
    assert (found.accuracy, found.cross_validation["total"]) == (plain.accuracy, 24)
    assert "known_copies" in [caution.kind for caution in found.cautions]


@pytest.mark.parametrize("closed", [False, True])
def test_a_text_with_no_words_or_in_another_language_is_undecided(lineup, closed):
    table = pd.DataFrame([(n, t) for n in lineup for t in lineup[n]], columns=["author", "text"])
    asked = ["...", "", GREEK, text_by(3, "new", 3)]
    *answers, hers = idiolect.load("auto").attribute(table, asked, closed=closed)
    assert [(a.author, a.undecided, a.candidates) for a in answers] == [(None, True, [])] * 3
    assert [a.cautions[0].kind for a in answers] == ["no_words", "no_words", "other_language"]
    assert hers.table["author"][0] == "name3"


def test_two_candidates_cannot_show_that_it_was_neither(tmp_path, questioned):
    known = write_folders(tmp_path / "known", [3, 3])
    printed = call("attribute", "auto", "--known", known, questioned[0])
    assert "undecided" in printed
    assert "--closed" in printed
    assert printed.index("name0") < printed.index("name1")


def test_a_closed_set_with_a_reference_has_ratios_too(tmp_path, questioned):
    given = ["--known", write_folders(tmp_path / "known", [3, 3, 3]), "--closed"]
    given += ["--reference", write_posts(tmp_path / "others.csv", range(300, 330))]
    first, _, stranger = result_of("attribute", "auto", *given, *questioned)
    assert (first["author"], first["cross_validation"]["total"]) == ("name0", 9)
    assert first["candidates"][0]["likelihood_ratio"] > 1
    assert stranger["author"] is not None


@pytest.mark.parametrize("name", METHODS)
def test_verification_needs_a_reference_and_reads_pans_folders(name, tmp_path, questioned):
    assert "needs a reference" in call("verify", name, *questioned[:2], status=2)
    train = write_problems(tmp_path / "train", range(100, 140))
    test = write_problems(tmp_path / "test", range(200, 220), "\r\n")
    truth, answers = shutil.move(test / "truth.txt", tmp_path), tmp_path / "answers.jsonl"
    assert "needs a reference" in call("verify", name, "--pairs", test, "-o", answers, status=2)
    summary = result_of("verify", name, "--pairs", test, "--reference", train, "-o", answers)
    assert summary["pairs"] == 20
    assert ("weights" in summary["validation"]) == (name == "auto")
    assert json.loads(call("evaluate", answers, truth))["auc"] > 0.8


def test_pans_plain_answers_are_scored(files):
    answers, truth = files(**{"a.txt": "A 0.9\nB 0.5\nC 0.2\n", "t.txt": "A Y\nB Y\nC N\nD N\n"})
    assert json.loads(call("evaluate", answers, truth))["c@1"] == 0.75
    truth.write_text("A Y\nB maybe\n")
    assert "line 2" in call("evaluate", answers, truth, status=2)


@pytest.mark.parametrize("name", METHODS)
def test_a_case_is_explained_and_reported_without_training(name, tmp_path, files):
    sides = files(**{f"{seed}.txt": text_by(5, seed, 3) for seed in (1, 2)})
    others, page = write_posts(tmp_path / "others.csv", range(300, 330)), tmp_path / "case.html"
    given = ["--reference", others, "--explain", "--report", page]
    verdict = result_of("verify", name, *sides, *given)
    assert verdict["likelihood_ratio"] > 1
    assert verdict["evidence"]
    assert name in page.read_text()
    texts = [side.read_text() for side in sides]
    in_python = idiolect.load(name).verify(*texts, reference=others)
    assert in_python.log10_lr == pytest.approx(verdict["log10_lr"])


def test_a_folder_wins_over_a_method_of_its_name(model, tmp_path, monkeypatch, questioned):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(model, "delta")
    assert result_of("verify", "delta", *questioned[:2]) == result_of(
        "verify", model, *questioned[:2]
    )


def test_a_setting_is_checked():
    with pytest.raises(idiolect.IdiolectError, match=r"delta\.word'.*'words'"):
        idiolect.load("delta", word=3)
    with pytest.raises(idiolect.IdiolectError, match="auto, delta"):
        idiolect.load("detla")


def test_only_delta_has_vectors(tmp_path):
    posts, vectors = write_posts(tmp_path / "posts.csv", range(12)), tmp_path / "vectors.parquet"
    call("embed", "delta", posts, "-o", vectors, "--set", "words=30")
    assert np.stack(pd.read_parquet(vectors)["vector"]).shape == (72, 30)
    assert "name3" in call("profile", "delta", posts)
    assert "delta" in call("embed", "svm", posts, "-o", vectors, status=2)
    assert "auto" in call("export", "auto", "-o", tmp_path / "out", status=2)


def test_a_method_without_training_can_be_stored_with_its_reference(tmp_path, questioned):
    posts, folder = write_posts(tmp_path / "posts.csv", range(60)), tmp_path / "stored"
    assert result_of("train", posts, "--model", "auto", "-o", folder)["auc"] > 0.8
    assert result_of("verify", folder, *questioned[:2])["likelihood_ratio"] < 1
    known = write_folders(tmp_path / "known", [2, 2])
    answers = result_of("attribute", folder, "--closed", "--known", known, *questioned[:2])
    assert [answer["author"] for answer in answers] == ["name0", "name1"]
    # Its masked sentences are codes of words in a row, which a list of words would decode.
    stored = np.load(folder / "samples.npz")["streams"]
    written = [CodedText.of(text).words for text in pd.read_csv(posts)["body"]]
    words = stored[np.isin(stored, np.concatenate(written))]
    assert len(words) > 3000
    assert np.isin(runs(words, 3), np.concatenate([runs(own, 3) for own in written])).mean() > 0.3
    assert np.isin(runs(words, 8), np.concatenate([runs(own, 8) for own in written])).mean() < 0.005


def test_a_stored_sample_keeps_no_rare_word():
    texts = [f"{text_by(n, n)} Quillfeather{'xyz'[n % 2]} Thornbury" for n in range(4)]
    kept = " ".join(scrambled(texts, [0, 1, 2, 3]))
    assert (kept.count("Thornbury"), kept.count("Quillfeather")) == (4, 0)
    assert len(kept.split()) == len(" ".join(texts).split())
