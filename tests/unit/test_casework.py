"""Cases against a reference population, on simulated authors of another register."""

import csv
import json
import re
import textwrap
from dataclasses import asdict
from html import unescape

import numpy as np
import pandas as pd
import pytest

import idiolect
from idiolect.evaluation.calibration import cllr
from idiolect.files import read_json, sha256_of
from idiolect.forensic.evidence import Case
from support.commands import GREEK, call, result_of, text_by, write_posts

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
GENRES = "mail", "essay"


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
    glad, (a, b) = idiolect.load(tmp_path / "glad"), (text_by(1, 11), text_by(2, 12))
    assert glad.verify(textwrap.fill(a, 40), b).score != glad.verify(a, b).score
    assert glad.verify(a, b, reference=others(12)).validation["authors"] == 12


def log_ratios(verdicts):
    return np.log([verdict.likelihood_ratio or 1 for verdict in verdicts])


def test_a_reference_repairs_the_ratios_of_another_register(loaded, reference):
    alone = [loaded.verify(*case) for case in CASES]
    helped = [loaded.verify(*case, reference=reference) for case in CASES]
    before, after = log_ratios(alone), log_ratios(helped)
    assert cllr(SAME, after) < min(0.7, cllr(SAME, before) - 0.15)
    assert cllr(SAME, after) == pytest.approx(helped[0].validation["cllr"], abs=0.2)
    assert sum(verdict.likelihood_ratio is None for verdict in helped) <= 4
    assert "model's training corpus" in alone[0].population
    assert "reference (40 authors)" in helped[0].population
    low, high = helped[0].interval
    assert 1 / 40 <= low < helped[0].likelihood_ratio <= high <= 40


def test_texts_of_another_language_get_no_ratio_and_the_reason(model, files, loaded, reference):
    a, b = files(a=GREEK, b=" ".join(reversed(GREEK.split())))
    printed = call("verify", model, a, b, "--report", page := a.with_name("case.html"))
    assert re.match(
        "No likelihood ratio can be given. The known side shares few.*own language", printed
    )
    assert "No likelihood ratio can be given" in page.read_text()
    assert "times as likely" not in page.read_text()
    found = result_of("verify", model, a, b)
    assert [found[key] for key in ("likelihood_ratio", "log10_lr", "probability")] == [None] * 3
    foreign = loaded.verify(a.read_text(), b.read_text(), reference=reference)
    assert (foreign.likelihood_ratio, foreign.cautions[0].kind) == (None, "other_language")


@pytest.mark.parametrize("name", ["auto", "trained", "alone"])
def test_another_register_gives_no_misleading_ratios(name, loaded):
    """In the cases' register everyone joins her sentences with one formula."""

    def joined(author, seed):
        return text_by(author, f"{author} {seed}", 2).replace(". ", "; so, it was (not bad): ")

    writers = {n: [text_by(n, f"{n} {seed}", 2) for seed in range(5)] for n in range(2000, 2040)}
    model = idiolect.load("auto") if name == "auto" else loaded
    evidence = model.evidence(None if name == "alone" else writers)
    cases = [Case([joined(n, s) for s in range(3)], [joined(n + 500, 3)]) for n in range(20)]
    weights = evidence.weigh(cases)
    assert max(weight.if_fitting for weight in weights) > np.log(2)
    assert max(weight.llr or 0 for weight in weights) < np.log(2)


def in_genre(author, genre, seed):
    """A writer keeps few of her habits from one genre to the other."""
    own = text_by(author, f"{author} {genre} {seed}")
    text = f"{own} {text_by(f'{author}{genre}', f'more {author} {genre} {seed}')}"
    return text.replace(". ", ", and so: ") if genre == "essay" else text


def test_trials_cross_genres_as_the_case_does(tmp_path, files):
    def written(n):
        return {g: [in_genre(n, g, seed) for seed in range(4)] for g in GENRES}

    auto, writers = idiolect.load("auto"), {n: written(n) for n in range(30)}
    both, mail = auto.evidence(writers), auto.evidence({n: w["mail"] for n, w in writers.items()})
    sides = [
        (written(n)["mail"][:3], written(n + n % 2 * 50)["essay"][:1]) for n in range(100, 140)
    ]
    named, guessed = (
        both.weigh([Case(*pair, genres) for pair in sides]) for genres in [GENRES, (None, None)]
    )
    assert cllr(SAME[:40], np.array([weight.llr or 0 for weight in named])) < 0.95
    assert [weight.llr for weight in guessed] == [weight.llr for weight in named]
    assert "genres essay and mail" in str([*map(str, guessed[0].cautions)])
    assert mail.weigh([Case(*sides[0], GENRES)])[0].llr is None
    rows = [(n, g, text) for n, own in writers.items() for g in own for text in own[g]]
    pd.DataFrame(rows, columns=["author", "genre", "text"]).to_csv(tmp_path / "others.csv")
    *a, b = files(**dict(zip("abcd", [*sides[0][0], *sides[0][1]], strict=True)))
    command = ["verify", "auto", "-a", *a, "-b", b, "--reference", tmp_path / "others.csv"]
    found = result_of(*command, "--genres", *GENRES)
    assert found["likelihood_ratio"] == pytest.approx(np.exp(named[0].llr), rel=1e-3)
    assert "no genre 'esay'" in call(*command, "--genres", "mail", "esay", status=2)


def test_few_of_the_corpus_own_pairs_get_no_ratio(loaded):
    pairs = [(text_by(n, n), text_by(n + n % 2 * 500, -n - 9000)) for n in range(4000, 4200)]
    assert np.mean([loaded.verify(*pair).likelihood_ratio is None for pair in pairs]) <= 0.05


def edited(text):
    words = text.split()
    return " ".join("well" if n % 8 == 7 else word for n, word in enumerate(words)) + " more"


@pytest.mark.parametrize("name", ["auto", "trained"])
def test_copies_change_no_ratio(name, loaded):
    model = idiolect.load("auto") if name == "auto" else loaded
    reference, report = model.reference(others(20)), f"The case. {' '.join(KNOWN)} Side B. {ASKED}"
    clean = model.verify(KNOWN, ASKED, reference=reference)
    for known, asked in [
        ([*KNOWN, *map(edited, KNOWN)], ASKED),
        (KNOWN, [ASKED, ASKED]),
        (KNOWN, f"{ASKED} {ASKED}"),
        ([*KNOWN, ASKED], ASKED),
        ([*KNOWN, edited(ASKED)], ASKED),
        ([*KNOWN, report], ASKED),
    ]:
        verdict = model.verify(known, asked, reference=reference)
        assert verdict.likelihood_ratio == pytest.approx(clean.likelihood_ratio, rel=1e-3)
        assert verdict.cautions[0].kind == "copies"
    for asked, kind in [(edited(KNOWN[0]), "only_copies"), ("... !", "no_words")]:
        verdict = model.verify(KNOWN[0], asked, reference=reference)
        assert (verdict.likelihood_ratio, verdict.cautions[0].kind) == (None, kind)


def test_the_order_of_the_sides_and_of_the_reference_changes_nothing(loaded, reference):
    verdict = loaded.verify(KNOWN, ASKED, reference=reference)
    backwards = {f"x{name}": texts[::-1] for name, texts in reversed(others(40).items())}
    swapped = loaded.verify(ASKED, KNOWN, reference=backwards)
    assert swapped.likelihood_ratio == pytest.approx(verdict.likelihood_ratio, rel=1e-4)


def test_a_party_to_the_case_is_left_out_of_the_reference(loaded, reference):
    party = {"suspect": [textwrap.fill(KNOWN[0], 60), posted(3000, 8), posted(3000, 9)]}
    verdict = loaded.verify(KNOWN, ASKED, reference=others(40) | party)
    clean = loaded.verify(KNOWN, ASKED, reference=reference)
    assert clean.interval[0] < verdict.likelihood_ratio < clean.interval[1]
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
    assert (counts["unanswered"], counts["with_copies_in_reference"]) == (2, 1)
    assert counts["validation"]["authors"] == 20
    answers = [*map(json.loads, (tmp_path / "out").read_text().splitlines())]
    assert answers[1]["warnings"] == ["sharing_a_passage", "unanswered"]
    assert answers[1]["value"] == answers[2]["value"] == 0.5
    assert "The known side has 0 words" in answers[2]["reason"]
    single = loaded.verify(*pairs[0], reference=writers)
    assert answers[0]["value"] == pytest.approx(single.probability, rel=1e-4)


def test_explanations_tell_style_from_topic_and_a_mask_hides_the_topic(loaded):
    a, b = (posted(3000, seed).replace(".", " zeppelin.", 3) for seed in (1, 2))
    kinds = {row["word"]: row["kind"] for row in loaded.verify(a, b, True, others(12)).evidence}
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


def test_the_report_states_the_case_and_keeps_its_texts_as_text(model, tmp_path, files, loaded):
    hostile = f'{ASKED} <script>alert("x")</script> {{{{ 7*7 }}}}'
    a, b = files(**{"a.txt": KNOWN[0], "<i>.txt": hostile})
    writers, page = saved(tmp_path / "others.csv", others(20)), tmp_path / "case.html"
    verdict = result_of("verify", model, a, b, "--reference", writers, "--report", page)
    assert verdict == asdict(loaded.verify(KNOWN[0], hostile, reference=writers))
    html = page.read_text()
    assert not re.search("<script|<i>|<link|src=.http", html)
    assert html.count('src="data:image/png') == 2
    assert re.search('<span class="(same|different)">', html[html.index("<h3>Questioned") :])
    shown = unescape(re.sub("<[^>]*>", "", html))
    for stated in (
        hostile,
        verdict["verbal"],
        *map(sha256_of, [a, b, writers, model / "model.json"]),
    ):
        assert stated in shown
    assert f"Cllr is {verdict['validation']['cllr']:.2f}" in shown
    call("verify", model, *files(c=text_by(5, 11), d=text_by(5, 12)), "--report", page)
    assert "There is no validation for these texts" in page.read_text()
    assert "is read by this command" in call("verify", model, page, b, "--report", page, status=2)
