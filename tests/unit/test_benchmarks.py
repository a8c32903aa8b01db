"""The public benchmarks: their plan, each reader, and each metric against values worked by hand."""

import shutil
import tarfile
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn.metrics import f1_score

from idiolect.errors import IdiolectError, Unsupported
from idiolect.experiments.benchmarks import metrics
from idiolect.experiments.benchmarks.declaration import (
    BENCHMARKS,
    KNOWN,
    OUTSIDER,
    QUESTIONED,
    Text,
)
from idiolect.experiments.benchmarks.reading import read_benchmark, texts_in
from idiolect.experiments.benchmarks.scoring import middle_words, score_benchmark
from idiolect.experiments.benchmarks.suite import stel
from idiolect.forensic.attribution import Candidates
from idiolect.methods.base import Hardware
from idiolect.workflow.tables import Exhibits, read_published
from support import benchmarks as simulated
from support.benchmarks import save
from support.project import ROOT, planned


def study(**settings):
    return planned({"study": "benchmarks", "benchmarks": settings})


def read(name, source):
    return texts_in(source, BENCHMARKS.module(name))[0]


def counted(texts, *fields):
    return Counter(tuple(getattr(text, field) for field in fields) for text in texts)


def test_each_method_has_a_job_on_each_benchmark_that_it_applies_to():
    jobs = Exhibits(
        planned({"study": "benchmarks", "corpora": {"blogs": {"models": ["static", "glad"]}}})
    )
    jobs = pd.DataFrame(labels for labels, _ in jobs.gathered["benchmarks"])
    methods = jobs.groupby("benchmark").model.agg(list).to_dict()
    usual = ["auto", "delta", "svm", "impostors", "lambdag", "static"]
    assert methods == dict.fromkeys(BENCHMARKS.built_in(), usual) | {
        "pan14": [*usual, "glad"],
        "stel": ["static"],
        "pan17": ["auto", "static"],
        "pan24": ["auto", "static"],
    }


@pytest.mark.parametrize("name", ["demo", "paper", "preflight"])
def test_other_studies_have_none_of_its_jobs(name):
    other = planned({"study": name})
    assert "benchmarks" not in Exhibits(other).gathered
    assert not any(corpus.other_sources for corpus in other.corpora.values())


def test_a_copy_is_not_retrieved_and_a_named_source_wins(tmp_path):
    save(tmp_path, {"c50.tar.xz": "", "stel/a.tsv": "", "pan14.zip": ""})
    mirror = "http://127.0.0.1/pan.zip"
    found = study(copies=str(tmp_path), sources={"pan14": mirror}).downloads().values()
    rest = {
        BENCHMARKS[name].source
        for name in ("english_novels", "federalist", "disguise", "pan17", "pan18", "pan24")
    }
    assert {s.location for s, _ in found if s.name != "blogs.zip"} == {mirror, *rest}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"names": ["c5"]}, "'benchmarks.names' is 'c5'.*nearest valid one is 'c50'"),
        ({"sources": {"pan": "x"}}, "Unknown setting 'benchmarks.sources.pan'"),
        ({"sources": {"c50": "nowhere"}}, "'benchmarks.sources.c50' names nowhere, which does not"),
        ({"copies": "nowhere"}, "'benchmarks.copies' names nowhere, which does not"),
        ({"copies": str(ROOT / "LICENSE")}, "'benchmarks.copies' should be a folder"),
        ({"methods": ["glad"]}, "'benchmarks.methods' is 'glad'"),
        ({"max_words": {"statik": 5}}, "Unknown setting 'benchmarks.max_words.statik'"),
    ],
)
def test_a_wrong_setting_is_refused(settings, message):
    with pytest.raises(IdiolectError, match=message):
        study(**settings)


def test_every_benchmark_has_a_published_figure():
    lines = read_published(ROOT / "config/published.csv")["benchmarks"]
    named = {line["rows"].split(";")[0].removeprefix("benchmark=") for line in lines}
    assert named == set(BENCHMARKS.built_in())


def test_pan_keeps_sets_parts_sides_and_answers_apart(tmp_path):
    files = simulated.pan14(problems=2)
    texts = read("pan14", save(tmp_path, files))
    assert counted(texts, "subset", "reference") == {
        (name, solved): 6 for name in ("du_essays", "en_novels") for solved in (True, False)
    }
    assert counted(texts, "owner", "same", "role") == {
        ("P0", True, KNOWN): 8,
        ("P0", True, QUESTIONED): 4,
        ("P1", False, KNOWN): 8,
        ("P1", False, QUESTIONED): 4,
    }
    assert texts[-1] == (
        files["en_novels/test/P1/unknown.txt"],
        QUESTIONED,
        "P1",
        "en_novels",
        False,
        False,
    )


def test_c50_knows_the_training_texts_alone(tmp_path):
    files = simulated.c50(authors=2, texts=1)
    assert [text[:3] for text in read("c50", save(tmp_path, files))] == [
        (files[f"{part}/{author}/0newsML.txt"], role, author)
        for part, role in [("C50train", KNOWN), ("C50test", QUESTIONED)]
        for author in ("Writer0", "Writer1")
    ]


def test_of_a_whole_repository_only_the_benchmarks_folder_is_read(tmp_path):
    save(tmp_path / "refcor-1/English", files := simulated.english_novels())
    save(tmp_path / "refcor-1/French", simulated.english_novels(["dumas"]))
    texts = read(
        "english_novels",
        tmp_path / shutil.make_archive(tmp_path / "all", "gztar", tmp_path, "refcor-1"),
    )
    assert counted(texts, "owner") == {("ash",): 3, ("birch",): 3, ("cedar",): 3}
    assert (
        texts[0].text.split() == files["ash_first.txt"].split()[200:]
    )  # without the author's name


@pytest.mark.parametrize("heading", ["THE FEDERALIST.\nNo. {roman}.", "FEDERALIST. No. {number}"])
def test_the_federalist_loses_all_but_each_papers_body(tmp_path, heading):
    book = save(tmp_path, simulated.federalist_book(heading)) / "pg18.txt"
    texts = read("federalist", book)
    assert [text.text for text in texts] == [
        simulated.federalist_body(number)[1] for number in sorted([*range(1, 86), 70])
    ]
    assert counted(texts, "role", "owner", "subset") == {
        (KNOWN, "Hamilton", ""): 51,
        (KNOWN, "Madison", ""): 14,
        (KNOWN, "Jay", ""): 5,
        (QUESTIONED, "Madison", ""): 12,
        ("left out", "", "joint papers"): 3,
        ("left out", "", "second versions of a paper"): 1,
    }


def test_the_federalist_may_come_as_a_file_for_each_paper(tmp_path):
    files = {f"papers/{n:02}.txt": f"Paper {n}" for n in range(1, 86)}
    disputed = [t.text for t in read("federalist", save(tmp_path, files)) if t.role == QUESTIONED]
    assert disputed == [f"Paper {n}" for n in (49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 62, 63)]


def test_stel_puts_the_alternatives_in_the_anchors_order(tmp_path):
    header = "\tAnchor 1\tAnchor 2\tAlternative 1.1\tAlternative 1.2\tCorrect Alternative\n"
    table = header + '0\tA\ta\tB\tb\t1\n1\t"say ""C"""\tnull\td\tD\t2\n'
    texts = read("stel", save(tmp_path, dict.fromkeys([*stel.FILES.values(), "other.tsv"], table)))
    assert [text.text for text in texts] == ["A", "a", "B", "b", 'say "C"', "null", "D", "d"] * 4


def test_disguise_counts_what_it_leaves_out(tmp_path):
    source, output = save(tmp_path / "amt", simulated.disguise()), tmp_path / "texts.parquet"
    (row,) = read_benchmark(source, BENCHMARKS.module("disguise"), "here", True, output)
    assert (row["files"], row["texts"], row["note"]) == (18, 15, "left out: demographics files (3)")
    assert pd.read_parquet(output).value_counts(["role", "subset"]).to_dict() == {
        (KNOWN, ""): 9,
        (QUESTIONED, "hidden style"): 3,
        (QUESTIONED, "imitated style"): 3,
    }


@pytest.mark.parametrize(("ignored", "text"), [(True, "It's one line"), (False, "It’s one\nline")])
def test_texts_are_prepared_as_the_model_takes_them(tmp_path, ignored, text):
    source = save(tmp_path / "c50", {"C50train/A/1.txt": "It’s one\r\nline\r\n"})
    read_benchmark(source, BENCHMARKS.module("c50"), "here", ignored, tmp_path / "texts")
    assert pd.read_parquet(tmp_path / "texts").text.tolist() == [text]


@pytest.mark.parametrize(
    ("name", "files", "message"),
    [
        ("c50", {"other/a.txt": "text"}, "Reuters C50: no file has the name"),
        ("c50", {"C50train/A/1.txt": " "}, "A/1.txt holds no text"),
        ("c50", {f"{copy}/C50train/A/1.txt": "text" for copy in "ab"}, "2 folders named C50train"),
        ("pan14", {"greek/test/truth.txt": ""}, "greek has no train/truth.txt"),
        ("federalist", {"1.txt": "text"}, "lacks 84 of the 85 papers, such as No. 2"),
        ("stel", {"a.tsv": "text"}, "no questions in a file quad_stel"),
        ("stel", {stel.FILES["formality"]: "Anchor 1\nA"}, "line 2 of quad_stel"),
    ],
)
def test_a_wrong_copy_is_refused(tmp_path, name, files, message):
    with pytest.raises(IdiolectError, match=message):
        read(name, save(tmp_path, files))


def test_an_archive_writes_nothing_outside_the_scratch_folder(tmp_path):
    with tarfile.open(tmp_path / "c50.tar", "w") as archive:
        archive.add(ROOT / "LICENSE", "../../escaped.txt")
    with pytest.raises(IdiolectError, match="outside its archive"):
        read("c50", tmp_path / "c50.tar")


def test_the_words_that_are_read_come_from_the_middle():
    assert middle_words("a b\n\nc d e f g", 3) == "c d e"
    assert middle_words("a b c", 2) == "a b"
    assert middle_words("a b", 3) == "a b"


def test_pan_pools_the_answers_and_gives_each_set_only_its_own_reference(monkeypatch):
    def weighing(population):
        def weigh(cases):
            assert [member.texts for member in population.members] == [["solved", cases[0].a[0]]]
            return [SimpleNamespace(llr=logit(float(case.b[0]))) for case in cases]

        return SimpleNamespace(weigh=weigh)

    monkeypatch.setattr(metrics, "Reference", lambda method, population: population)
    monkeypatch.setattr(metrics, "Evidence", weighing)
    texts = []
    for name, values in {"high": (0.9, 0.7), "low": (0.55, 0.1)}.items():
        texts += [Text("solved", KNOWN, "Y", name, True, True)]
        texts += [Text(name, QUESTIONED, "Y", name, True, True)]
        for problem, value in zip("YN", values, strict=True):
            texts += [Text(name, KNOWN, problem, name, problem == "Y")]
            texts += [Text(str(value), QUESTIONED, problem, name, problem == "Y")]
    pooled, high, low = metrics.auc_times_c_at_1(None, pd.DataFrame(texts))
    # Three of four pairs are in order. Two answers are right, and the one at 0.55 abstains
    # whatever the method is: (2 + 2 / 4) / 4.
    assert (pooled["auc"], pooled["c@1"], pooled["total"]) == (0.75, 0.625, 4)
    assert (pooled["score"], high["score"], low["score"]) == (0.75 * 0.625, 0.5, 0.75)
    assert (pooled["unanswered"], high["unanswered"]) == (1, 0)


def test_pan_is_also_scored_on_the_problems_without_copies(monkeypatch):
    def words(name):
        return " ".join(name + letter for letter in "abcdefghijklmnopqrst")

    weights = [SimpleNamespace(llr=llr) for llr in (2, -2, -3, 3)]
    monkeypatch.setattr(metrics, "Reference", lambda method, population: population)
    monkeypatch.setattr(metrics, "Evidence", lambda _: SimpleNamespace(weigh=lambda _: weights))
    problems = {
        "solved": (words("a"), words("b"), True),
        "one author": (words("c"), words("d"), True),
        "two authors": (words("e"), words("f"), False),
        "a text of the reference": (words("a"), words("g"), True),
        "a passage on both sides": (words("h") + " " + words("i"), words("i"), False),
    }
    texts = [
        Text(text, role, name, "set", same, name == "solved")
        for name, (*sides, same) in problems.items()
        for text, role in zip(sides, (KNOWN, QUESTIONED), strict=True)
    ]
    pooled, _, rest = metrics.auc_times_c_at_1(None, pd.DataFrame(texts))
    assert (pooled["total"], pooled["c@1"]) == (4, 0.5)
    assert (rest["subset"], rest["total"], rest["score"]) == ("without copies", 2, 1)


def test_an_interval_draws_whole_units():
    """Half of 100 authors are always found. The mean has a standard error of 0.05, however many
    texts each has."""
    authors = np.repeat(range(100), 20)
    row = metrics.with_interval(lambda weights: np.average(authors % 2, weights=weights), authors)
    assert [*row.values()] == pytest.approx([0.5, 0.4, 0.6], abs=0.015)


def test_an_interval_keeps_the_size_of_each_set_and_needs_two_units():
    sets = np.array([0, 1, 1, 0, 1])
    assert [*metrics.with_interval(sets.dot, range(5), sets).values()] == [3, 3, 3]
    assert metrics.with_interval(np.sum, ["Madison"] * 12) == {"score": 12}


def test_problems_that_repeat_a_questioned_text_do_not_narrow_the_interval():
    problems = {"same": [True, False] * 10, "value": np.linspace(0.05, 0.95, 20), "subset": "a"}
    once = pd.DataFrame(problems | {"questioned": [*map(str, range(20))]})
    alone, repeated = metrics._pan_row(once), metrics._pan_row(pd.concat([once] * 9))
    assert alone["score_low"] < alone["score"] < alone["score_high"]
    for end in ("score_low", "score_high"):
        assert repeated[end] == pytest.approx(alone[end])


@pytest.mark.parametrize(
    ("truth", "found"), [([1, 1, 1, 0, 0], [1, 0, 0, 0, 1]), ([0] * 5, [0] * 5)]
)
def test_the_f1_of_changes_is_scikit_learns(truth, found):
    score = metrics._changes_f1(truth, found, [0, 0, 1, 1, 1])["score"]
    assert score == pytest.approx(f1_score(truth, found, average="macro"))


class Angles:
    """A text starts with the angle of its vector, in degrees."""

    def embed_whole(self, texts):
        angles = np.radians([float(text.split()[0]) for text in texts])
        return np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(np.float32)


def at(angle):
    return f"{angle} {simulated.written(0, angle)}"


def test_macro_f1_by_hand(monkeypatch):
    """An outsider is no class. East, the only author, has a recall of 1/2 and a precision of 1."""
    monkeypatch.setattr(Candidates, "_opened", lambda self, answer, *_: answer)
    texts = [Text(at(a), KNOWN, name, "p") for name, a in {"east": 0, "north": 90}.items()]
    asked = {5: "east", 85: "east", 80: OUTSIDER}
    texts += [Text(at(angle), QUESTIONED, owner, "p") for angle, owner in asked.items()]
    assert next(metrics.macro_f1(Angles(), pd.DataFrame(texts)))["score"] == pytest.approx(2 / 3)


def test_attribution_by_hand():
    known = {"north": [80, 90, 100], "east": [-10, 0, 10], "west": [170, 180, 60]}
    texts = [Text(at(angle), KNOWN, name) for name, angles in known.items() for angle in angles]
    texts += [Text(at(angle), QUESTIONED, "east", "hidden") for angle in ("5", "85", "175", "95")]
    texts += [Text(at(88), QUESTIONED, "north", "imitated")]
    rows = metrics.under_disguise(Angles(), pd.DataFrame(texts))
    assert [(row["metric"], row["correct"], row["total"], row["score"]) for row in rows] == [
        ("accuracy, ordinary style", 8, 9, 8 / 9),
        ("accuracy, hidden", 1, 4, 0.25),
        ("accuracy, imitated", 1, 1, 1),
    ]
    with pytest.raises(Unsupported, match="no known text by south"):
        list(metrics.accuracy(Angles(), pd.DataFrame([*texts, Text("1", QUESTIONED, "south")])))


def test_stel_by_hand():
    questions = [
        ("first", [0, 90, 10, 80]),  # style wins
        ("first", [0, 10, 60, 70]),  # the styles match, but the same content is nearer
        (
            "first",
            [0, 10, 70, 60],
        ),  # so is it here, and the distances 70° and 50° lose to 60° twice
        ("second", [0, 0, 40, 40]),  # the model cannot see the style
    ]
    texts = [Text(str(angle), KNOWN, "", name) for name, angles in questions for angle in angles]
    rows = metrics.stel(Angles(), pd.DataFrame(texts))
    assert {(row["metric"], row.get("subset")): row["score"] for row in rows} == pytest.approx(
        {
            ("STEL", None): (2 / 3 + 1 / 2) / 2,
            ("STEL", "first"): 2 / 3,
            ("STEL", "second"): 1 / 2,
            ("STEL-or-Content", None): 1 / 6,
            ("STEL-or-Content", "first"): 1 / 3,
            ("STEL-or-Content", "second"): 0,
        }
    )


def scored(tmp_path, name, files, recipe, max_words=None):
    texts, metric = tmp_path / "texts.parquet", f"{metrics.__name__}.{BENCHMARKS[name].metric}"
    read_benchmark(save(tmp_path / name, files), BENCHMARKS.module(name), "here", True, texts)
    return score_benchmark(texts, metric, max_words, Hardware(), recipe=recipe)


@pytest.mark.parametrize(
    ("name", "files", "total"),
    [
        ("pan14", simulated.pan14, 24),
        ("pan18", simulated.pan18, 8),
        ("pan19", simulated.pan18, 8),
        ("c50", simulated.c50, 12),
        ("english_novels", simulated.english_novels, 9),
        ("federalist", simulated.federalist_book, 12),
        ("disguise", simulated.disguise, 9),
    ],
)
def test_a_method_finds_the_planted_habits(tmp_path, name, files, total):
    row, *_ = scored(tmp_path, name, files(), "delta", max_words=10_000)
    assert (row["total"], row["words_read"]) == (total, "all")
    assert row["score"] > 0.7


@pytest.mark.parametrize(("name", "totals"), [("pan17", [2, 2]), ("pan24", [48])])
def test_auto_groups_the_planted_authors_and_finds_their_changes(tmp_path, name, totals):
    rows = scored(tmp_path, name, getattr(simulated, name)(), "auto")
    assert [row["total"] for row in rows] == totals
    assert min(row["score"] for row in rows) > 0.7


def test_b_cubed_by_hand():
    """Precision is (1 + 1 + 1/2 + 1/2) / 4, and recall (2/3 + 2/3 + 1/3 + 1) / 4."""
    found = metrics.b_cubed(np.array([0, 0, 0, 1]), np.array([5, 5, 6, 6]))
    assert found == pytest.approx(2 / (4 / 3 + 3 / 2))


def test_too_small_a_reference_is_a_row_that_says_so(tmp_path):
    (row,) = scored(tmp_path, "pan14", simulated.pan14(problems=4), "delta", max_words=60)
    assert (row["score"], row["words_read"]) == (None, 60)
    assert row["note"].startswith("not run: ")
