"""Cases against a reference population, on simulated authors of another register."""

import csv
import json
import re
import textwrap
from dataclasses import asdict
from html import unescape

import numpy as np
import pytest

import idiolect
from idiolect.evaluation.calibration import cllr
from idiolect.files import read_json, sha256_of
from support.commands import call, result_of, text_by, write_posts

pytestmark = pytest.mark.xdist_group("commands")


def posted(author, seed=0):
    """In a register in which everyone has the habits of author 999 besides her own."""
    return f"{text_by(author, f'{author} {seed}')} {text_by(999, f'{author} and {seed}')}"


def others(count):
    return {f"other{n}": [posted(n, seed) for seed in range(5)] for n in range(2000, 2000 + count)}


def saved(path, writers):
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = [(name, text) for name, texts in writers.items() for text in texts]
        csv.writer(file).writerows([("author", "text"), *rows])
    return path


CASES = [([posted(n, 1), posted(n, 2)], posted(n + n % 2 * 500, 3)) for n in range(3000, 3080)]
SAME = np.arange(len(CASES)) % 2 == 0
KNOWN, ASKED = CASES[0]


@pytest.fixture(scope="module")
def loaded(model):
    return idiolect.load(model)


@pytest.fixture(scope="module")
def reference(loaded):
    return loaded.reference(others(40))


def test_a_trained_model_ignores_the_layout_and_records_that(model, loaded):
    a, b = (text_by(n, posts=2).replace(" a ", " 'a' - fi ") for n in (900, 901))
    typeset = [
        textwrap.fill(text, 72)
        .replace("'", "\u2019")
        .replace("-", "\u2013")
        .replace("fi", "\ufb01")
        for text in (a, b)
    ]
    assert loaded.verify(*typeset) == loaded.verify(a, b)
    assert read_json(model / "model.json")["settings"]["layout"] == "ignored"


def test_a_setting_keeps_the_layout_and_a_model_of_pairs_takes_a_reference(tmp_path):
    posts = write_posts(tmp_path / "posts.csv", range(30))
    train = ["train", posts, "--model", "glad", "-o", tmp_path / "glad", "--set"]
    assert "should be one of: ignored, kept" in call(*train, "layout=no", status=2)
    call(*train, "layout=kept")
    glad, (a, b) = idiolect.load(tmp_path / "glad"), (text_by(1), text_by(2))
    assert glad.verify(textwrap.fill(a, 40), b).score != glad.verify(a, b).score
    assert glad.verify(a, b, reference=others(12)).validation["authors"] == 12


def test_a_reference_repairs_the_ratios_of_another_register(loaded, reference):
    alone = [loaded.verify(*case) for case in CASES]
    helped = [loaded.verify(*case, reference=reference) for case in CASES]
    before, after = (np.log([v.likelihood_ratio for v in found]) for found in (alone, helped))
    assert cllr(SAME, after) < min(0.7, cllr(SAME, before) - 0.15)
    assert cllr(SAME, after) == pytest.approx(helped[0].validation["cllr"], abs=0.2)
    assert sum(verdict.verbal.startswith("not graded") for verdict in helped) <= 4
    assert "model's training corpus" in alone[0].population
    assert "reference (40 authors)" in helped[0].population
    low, high = helped[0].interval
    assert 1 / 40 <= low < helped[0].likelihood_ratio <= high <= 40


def test_texts_unlike_the_population_are_not_graded_and_that_is_said_first(
    model, files, loaded, reference
):
    a, b = files(a="λόγια του αέρα " * 30, b="και άλλα λόγια " * 30)
    first, second, *_ = call("verify", model, a, b).splitlines()
    assert re.match("Warning: A is unlike the training corpus.*--reference", first)
    assert re.match(r"Likelihood ratio \S+: not graded.*--reference", second)
    foreign = loaded.verify(a.read_text(), b.read_text(), reference=reference)
    assert "unlike the reference" in foreign.warnings[0]
    assert foreign.verbal.startswith("not graded")


def test_few_of_the_corpus_own_pairs_are_warned_about(loaded):
    pairs = [(text_by(n, n), text_by(n + n % 2 * 500, -n - 9000)) for n in range(4000, 4200)]
    assert np.mean([bool(loaded.verify(*pair).warnings) for pair in pairs]) <= 0.08


def test_a_high_ratio_that_rests_on_a_spacing_that_the_corpus_lacks_is_in_doubt(loaded):
    cases = [[text_by(n, f"{n} {seed}", posts=4) for seed in (1, 2)] for n in range(900, 920)]
    usual = [loaded.verify(*case) for case in cases]
    spaced = [loaded.verify(*(text.replace(". ", ".\n\n") for text in case)) for case in cases]
    assert min(verdict.likelihood_ratio for verdict in spaced) > 10
    assert all("may be unlike the training corpus" in verdict.warnings[0] for verdict in spaced)
    assert all(verdict.verbal.startswith("not graded") for verdict in spaced)
    assert sum(verdict.verbal.endswith("support for the same author") for verdict in usual) > 10


def test_the_order_of_the_sides_and_of_the_reference_changes_nothing(loaded, reference):
    verdict = loaded.verify(KNOWN, ASKED, reference=reference)
    backwards = {f"x{name}": texts[::-1] for name, texts in reversed(others(40).items())}
    swapped = loaded.verify(ASKED, KNOWN, reference=backwards)
    assert swapped.likelihood_ratio == pytest.approx(verdict.likelihood_ratio, rel=1e-4)


def test_a_party_to_the_case_is_left_out_of_the_reference(loaded, reference):
    party = {"suspect": [textwrap.fill(KNOWN[0], 60), posted(3000, 8), posted(3000, 9)]}
    verdict = loaded.verify(KNOWN, ASKED, reference=others(40) | party)
    clean = loaded.verify(KNOWN, ASKED, reference=reference)
    assert verdict.likelihood_ratio == pytest.approx(clean.likelihood_ratio, rel=1e-4)
    assert verdict.validation["left_out"] == {"who take part in the case": 1}
    assert "have a copy of a text of the case" in verdict.warnings[0]


def test_ten_authors_support_little_and_nine_nothing(loaded, reference):
    few, many = (loaded.verify(KNOWN, ASKED, reference=given) for given in (others(10), reference))
    assert 0.1 <= few.likelihood_ratio <= 10
    assert "moderate" not in few.verbal
    assert few.interval[1] / few.interval[0] > 1.2
    assert "only 10 authors" in few.warnings[0]
    assert few.validation["different_author_trials"] < many.validation["different_author_trials"]
    with pytest.raises(idiolect.IdiolectError, match=r"9 usable authors.*1 with only one text"):
        loaded.verify(KNOWN, ASKED, reference=others(9) | {"brief": posted(1)})


def test_solved_problems_are_a_reference_in_each_of_pans_layouts(model, tmp_path, files):
    solved = [(f"p{n}", posted(n, 1), posted(n + n % 2 * 500, 2), n % 2 == 0) for n in range(30)]
    lines = {
        "new/pairs.jsonl": [{"id": id_, "pair": [a, b]} for id_, a, b, _ in solved],
        "new/truth.jsonl": [{"id": id_, "same": same} for id_, *_, same in solved],
        "one.jsonl": [{"id": id_, "pair": [a, b], "same": same} for id_, a, b, same in solved],
        "few.jsonl": [{"id": id_, "pair": [a, b], "same": True} for id_, a, b, _ in solved],
    }
    written = {name: "\n".join(map(json.dumps, records)) for name, records in lines.items()}
    written["old/truth.txt"] = "".join(f"{id_} {'NY'[same]}\r\n" for id_, *_, same in solved)
    for id_, a, b, _ in solved:
        written |= {f"old/{id_}/known01.txt": a, f"old/{id_}/unknown.txt": b}
    for name, text in written.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    case = ["verify", model, *files(a=KNOWN[0], b=ASKED), "--reference"]
    new, one, old = (result_of(*case, tmp_path / name) for name in ("new", "one.jsonl", "old"))
    assert new == one == old
    assert (new["validation"]["problems"], new["validation"]["same_author_trials"]) == (30, 15)
    assert "0 with two" in call(*case, tmp_path / "few.jsonl", status=2)


def test_pairs_are_answered_and_checked_as_single_cases_are(model, loaded, tmp_path, files):
    pairs = [[KNOWN[0], ASKED], [ASKED, f"so {ASKED}"], ["", ASKED], [posted(2000), ASKED]]
    (given,) = files(p="\n".join(json.dumps({"id": n, "pair": p}) for n, p in enumerate(pairs)))
    writers, command = (
        saved(tmp_path / "others.csv", others(20)),
        ["verify", model, "--pairs", given],
    )
    assert result_of(*command, "-o", tmp_path / "out")["sharing_a_passage"] == 1
    counts = result_of(*command, "-o", tmp_path / "out", "--reference", writers)
    assert (counts["unanswered"], counts["with_copies_in_reference"]) == (1, 1)
    assert counts["validation"]["authors"] == 20
    answers = [*map(json.loads, (tmp_path / "out").read_text().splitlines())]
    assert answers[1]["warnings"] == ["sharing_a_passage"]
    assert answers[2]["value"] == 0.5
    single = loaded.verify(*pairs[0], reference=writers)
    assert answers[0]["value"] == pytest.approx(single.probability, rel=1e-4)


def test_explanations_tell_style_from_topic_and_a_mask_hides_the_topic(loaded):
    a, b = (f"{posted(3000, seed)} {'zeppelin ' * 9}" for seed in (1, 2))
    kinds = {row["word"]: row["kind"] for row in loaded.verify(a, b, explain=True).evidence}
    assert kinds["zeppelin"] == "topic"
    assert {kinds.get(word, "style") for word in ("the", "and", ".")} == {"style"}
    for mask, changes in {None: True, "frequent": False, "posnoise": False}.items():
        reference = loaded.reference(others(12), mask)
        first, second = (
            loaded.verify(f"{a} The {noun} is here.", b, reference=reference).score
            for noun in ("harbour", "garden")
        )
        assert (first != second) == changes
    with pytest.raises(idiolect.IdiolectError, match="A mask needs a reference"):
        loaded.verify(a, b, mask="frequent")


@pytest.mark.parametrize("with_reference", [False, True])
def test_a_questioned_text_among_the_known_ones_keeps_its_author(
    model, tmp_path, files, with_reference
):
    known = {f"name{n}": [text_by(n, f"{n} {seed}") for seed in range(6)] for n in range(300, 306)}
    asked, lone = text_by(303, 9, posts=5), text_by(700, posts=2)
    known |= {"disputed": [asked], "lone": [lone]}
    writers = {n: [text_by(n, f"{n} {seed}") for seed in range(8)] for n in range(2000, 2030)}
    options = ["--reference", saved(tmp_path / "others.csv", writers)] * with_reference
    found, labelled = result_of(
        "attribute",
        model,
        "--known",
        saved(tmp_path / "known.csv", known),
        *files(q=asked, r=lone),
        "--false-accepts=0.1",
        *options,
    )
    assert (found["author"], found["filed_under"]) == ("name303", ["disputed"])
    assert labelled["author"] == "lone"
    assert "not from style" in labelled["warnings"][-1]
    assert bool(found["validation"]) == with_reference


def test_the_report_states_the_case_and_keeps_its_texts_as_text(model, tmp_path, files, loaded):
    hostile = f'{ASKED} <script>alert("x")</script> {{{{ 7*7 }}}}'
    a, b = files(**{"a.txt": KNOWN[0], "<i>.txt": hostile})
    writers, page = saved(tmp_path / "others.csv", others(20)), tmp_path / "case.html"
    verdict = result_of("verify", model, a, b, "--reference", writers, "--report", page)
    assert verdict == asdict(loaded.verify(KNOWN[0], hostile, reference=writers))
    html = page.read_text()
    assert not re.search("<script|<i>|<link|src=.http", html)
    assert html.count('src="data:image/png') == 2
    assert re.search('<span class="(same|different)">', html[html.index("Side B</h3>") :])
    shown = unescape(re.sub("<[^>]*>", "", html))
    for stated in (
        hostile,
        verdict["verbal"],
        *map(sha256_of, [a, b, writers, model / "model.json"]),
    ):
        assert stated in shown
    assert f"Cllr is {verdict['validation']['cllr']:.2f}" in shown
    call("verify", model, a, b, "--report", page)
    assert "There is none for these texts" in page.read_text()
    assert "is read by this command" in call("verify", model, a, b, "--report", a, status=2)
