"""What a ratio is made of, the habits that a report cites, and the reports: simulated authors."""

import re
from html import unescape
from random import Random

import numpy as np
import pytest

import idiolect
from idiolect.corpus.words import WORD_OR_MARK
from idiolect.files import sha256_of
from idiolect.forensic.concordance import in_context, occurrences
from idiolect.forensic.habits import Habits
from support.commands import GREEK, call, result_of, text_by, write_posts

pytestmark = pytest.mark.xdist_group("commands")

OTHERS = {n: [text_by(n, f"{n} {seed}", 2) for seed in range(4)] for n in range(2000, 2030)}


def side(author, seed=0):
    return [text_by(author, f"{author} {seed} {n}", 2) for n in range(2)]


def shown(page):
    return " ".join(unescape(re.sub("<[^>]*>", " ", page)).split())


@pytest.fixture(scope="module", params=["auto", "delta", "svm", "lambdag", "trained"])
def weigher(request, model):
    loaded = idiolect.load(model if request.param == "trained" else request.param)
    reference = loaded.reference(OTHERS)
    return lambda a, b: loaded.verify(a, b, True, reference)


def test_the_parts_add_up_and_speak_as_the_verdict_does(weigher):
    listed = []
    for other in (3000, 3003):
        verdict = weigher(side(3000), side(other, 1))
        parts = [item["log10_lr"] for item in verdict.evidence]
        assert sum(parts) + sum(verdict.other_evidence.values()) == pytest.approx(verdict.log10_lr)
        listed.append((verdict.log10_lr, sum(parts)))
    assert np.sign(listed).tolist() == [[1, 1], [-1, -1]]


def test_a_score_that_no_single_word_moves_lists_none():
    verdict = idiolect.load("impostors").verify(side(3000), side(3000, 1), True, OTHERS)
    assert verdict.evidence == []
    assert sum(verdict.other_evidence.values()) == pytest.approx(verdict.log10_lr)


@pytest.mark.parametrize("name", ["auto", "trained"])
def test_a_habit_planted_on_both_sides_comes_out_on_top(name, model):
    def with_habit(texts, uses):
        return [re.sub(r" (the|a|it|was|is) ", r" \1 ; ", text, count=uses) for text in texts]

    loaded = idiolect.load(model if name == "trained" else name)
    others = {n: with_habit(own, 1) if n % 6 == 0 else own for n, own in OTHERS.items()}
    a, b = with_habit(side(3000), 8), with_habit(side(3003, 1), 8)
    top = max(loaded.verify(a, b, True, others).evidence, key=lambda item: item["log10_lr"])
    assert (top["word"], top["counts"]) == (";", [16, 16])


@pytest.mark.parametrize("name", ["auto", "trained"])
def test_the_full_stop_at_everyones_rate_gets_about_nothing(name, model):
    loaded, (a, b) = (
        idiolect.load(model if name == "trained" else name),
        (side(3000), side(3000, 1)),
    )
    tokens = WORD_OR_MARK.findall(" ".join(text for own in OTHERS.values() for text in own))
    for own in (a, b):
        usual = tokens.count(".") / len(tokens) * len(WORD_OR_MARK.findall(" ".join(own)))
        assert " ".join(own).count(".") == pytest.approx(usual, abs=1.5)
    parts = {item["word"]: item["log10_lr"] for item in loaded.verify(a, b, True, OTHERS).evidence}
    assert abs(parts.get(".", 0)) < 0.1 * max(parts.values())


def test_rates_shares_and_spellings_by_hand():
    words = ["we", "went", "out", "and", "it", "was", "fine", "until", "then", "so"]
    writers = [[" ".join(Random(n).sample(words, 10))] for n in range(20)]
    writers[0] = ["we went out and it was fine untill then so"]
    known = ["untill we went, so it was", "and it was fine untill then"]  # 12 words
    questioned = ["out we went untill so so so so so so so so so so so so so so so so"]  # 20
    habits = Habits(writers)
    spelt = next(habit for habit in habits.shared(known, questioned) if habit.kind == "spelling")
    assert (spelt.written, spelt.usual_spelling, spelt.uses) == ("untill", "until", (2, 1))
    assert spelt.rates == pytest.approx((2000 / 12, 1000 / 20, 1000 / 200))
    assert spelt.others == 1 / 20
    assert "we" not in [habit.written for habit in habits.rare_in_both(known, questioned)]
    most = habits.differing(known, questioned)[0]
    assert (most.written, most.uses) == ("so so", (0, 15))


def test_a_concordance_finds_whole_tokens_with_their_spacing():
    texts = ["Well , the other one. Well, then.", "Oh Well, Zanzibar, the end"]
    assert [tuple(found) for found in occurrences("Well,", texts)] == [(0, 22, 27), (1, 3, 8)]
    assert [tuple(found) for found in occurrences("the", texts)] == [(0, 7, 10), (1, 19, 22)]
    (masked,) = occurrences("[Word], the", texts, ["well", "the", "oh"])
    assert in_context(texts, masked) == ("Oh Well, ", "Zanzibar, the", " end")


def test_a_verification_names_its_case_its_sides_and_its_reference(tmp_path, files):
    a, b = ([text.replace(" the ", " the,, ", 2) for text in side(3000, n)] for n in (0, 1))
    first, second, asked = files(**{"may.txt": a[0], "june.txt": a[1], "note.txt": b[0]})
    posts, page = write_posts(tmp_path / "posts.csv", range(20)), tmp_path / "case.html"
    head = ["--case-number", "27/<14>", "--examiner", "The examiner", "--report", page]
    call("verify", "auto", "-a", first, second, "-b", asked, "--reference", posts, *head)
    text = shown(page.read_text())
    for stated in (
        "Case number 27/<14> Examiner The examiner",
        f"Known {first}",
        f"Known {second}",
        f"Questioned {asked}",
        "120 texts of 20 other writers",
        "f0 (20), f1 (20)",
        "how often they use each word",
        "disguised their style or imitated another's, and they defeated it",
    ):
        assert stated in text
    assert "recipe" not in text

    uses = "".join(a).count(","), b[0].count(",")
    assert re.search(r" , construction [\d.]+ \({}\) [\d.]+ \({}\) 0 0%".format(*uses), text)
    assert re.search(r"Concordance .* known: may\.txt .*? the , , ", text)


def test_an_attribution_has_a_report_too(tmp_path, files):
    for author in range(3000, 3004):
        (tmp_path / "known" / f"w{author}").mkdir(parents=True)
        files(**{f"known/w{author}/{n}.txt": text for n, text in enumerate(side(author))})
    asked, page = files(**{"a.txt": side(3002, 1)[0], "b.txt": GREEK}), tmp_path / "case.html"
    posts = write_posts(tmp_path / "posts.csv", range(20))
    command = ["attribute", "auto", "--closed", "--known", tmp_path / "known", *asked]
    answers = result_of(*command, "--reference", posts, "--report", page, "--case-number", "7")
    text = shown(page.read_text())
    assert [answer["author"] for answer in answers] == ["w3002", None]
    for stated in ("Case number 7", "The answer is w3002", "The answer is undecided"):
        assert stated in text
    assert answers[0]["candidates"][0]["verbal"] in text
    assert text.count("What the ratio is made of") == 1
    assert sha256_of(tmp_path / "known/w3002/1.txt") in text
    inside = tmp_path / "known" / "case.html"
    assert "read" in call(*command, "--report", inside, status=2)
