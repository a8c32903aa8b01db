"""What the probes' tables come to: their findings, and their verdicts on the paper's claims."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

from idiolect.report.claims import (
    ZHU_JURGENS,
    Absent,
    Claim,
    Estimate,
    Headline,
    Lacking,
    Rows,
    Test,
    Tests,
    first_row,
)
from idiolect.report.findings import GROUPS, Bar, Chart, Finding, Summary, listed

BY_AUTHOR, ITEMS_APART = "by author", "by author and item"
MACRO_F1 = "Macro-F1: the classifier's success, averaged over the groups"
NEGLIGIBLE_F1 = 0.03  # above chance: a third of what the paper's frozen model has
# The marks that are hard to read between quotation marks.
MARK_NAMES = {
    ".": "full stops",
    ",": "commas",
    ":": "colons",
    ";": "semicolons",
    "-": "hyphens",
    "'": "straight apostrophes",
    '"': "straight quotation marks",
    "`": "backticks",
    "\u2018": "curly opening single quotation marks",
    "\u2019": "curly apostrophes",
    "\u201c": "curly opening quotation marks",
    "\u201d": "curly closing quotation marks",
}


def _probed(rows: Rows, classifier: str, split: str = BY_AUTHOR) -> Estimate:
    return Estimate.of(first_row(rows, classifier=classifier, split=split), "f1")


def _above_chance(rows: Rows, classifier: str, split: str = BY_AUTHOR) -> Estimate:
    """Chance is the better of shuffled labels and a guess. Macro-F1 is far below a guess for a
    probe that predicts one group throughout, as one with shuffled labels often does."""
    controls = _probed(rows, classifier, "shuffled"), _probed(rows, "random")
    return _probed(rows, classifier, split) - max(controls, key=lambda control: control.value)


def _share_of_topic(rows: Rows, classifier: str, split: str) -> str:
    """Of the classifier's gain over chance, what it loses without the content words."""
    whole = _above_chance(rows, classifier)
    lost = _probed(rows, classifier) - _probed(rows, f"{classifier}-masked", split)
    if whole.low <= 0:
        raise Absent("a gain over chance")
    share, low, high = (min(1, max(0, x / whole.value)) for x in (lost.value, lost.low, lost.high))
    return f"{share:.0%} (95% interval {low:.0%} to {high:.0%})"


def _ses(rows: Rows) -> Tests:
    row, remark, found = first_row(rows, classifier="frozen"), "", list[float]()
    for label, classifier, split in [
        ("the frozen model", "frozen", BY_AUTHOR),
        (
            "the frozen model, with content words masked and unseen items",
            "frozen-masked",
            ITEMS_APART,
        ),
        ("function words alone, with unseen items", "tfidf-function", ITEMS_APART),
    ]:
        try:
            gain = _above_chance(rows, classifier, split)
        except Absent:
            if not found:
                raise
            yield Lacking(f"the probe of {label}")
        else:
            found.append(_probed(rows, classifier, split).value)
            yield Test(f"F1 above chance of {label}", gain, negligible=NEGLIGIBLE_F1), row
    with suppress(Absent):
        share = _share_of_topic(rows, "frozen", ITEMS_APART)
        remark = f"topic and items give {share} of the model's lead over chance"
    yield Headline(found, remark)


def _domain(rows: Rows) -> Tests:
    words, row = _probed(rows, "tfidf"), first_row(rows, classifier="frozen")
    yield Test("F1 above chance of word frequencies", _above_chance(rows, "tfidf")).required(), row
    label = "F1 of {} minus that of the frozen model".format
    yield Test(label("word frequencies"), words - _probed(rows, "frozen")), row
    yield Headline([_probed(rows, "frozen").value, words.value])
    for rival in ("stylometric", "finetuned"):
        try:
            gap = _probed(rows, rival) - _probed(rows, "frozen")
            learnt, behind = _above_chance(rows, rival), first_row(rows, classifier=rival)
        except Absent:
            yield Lacking(f"the {rival} probe")
        else:
            # Losing to the frozen model says nothing if the rival is no better than chance.
            counts = learnt.low > 0
            yield Test(label(f"the {rival} probe"), gap, counts=counts), row, behind
            yield from [] if counts else [Lacking(f"a {rival} probe that beats chance")]


def _differences(rows: Rows) -> Iterator[Finding]:
    for attribute, of_attribute in groupby(rows, lambda row: row["attribute"]):
        found, name = [*of_attribute], "socioeconomic status" if attribute == "ses" else attribute
        clear = [row for row in found if float(row["effect_low"]) > 0]
        parts = [
            f"the group “{group}” uses more of {listed([*map(_feature, [*theirs][:3])])}"
            for group, theirs in groupby(clear, lambda row: row["group"])
        ]
        sentence = f"With the authors grouped by {name}, {'; '.join(parts)}."
        if not clear:
            sentence = (
                f"With the authors grouped by {name}, no word, mark or habit clearly differs."
            )
        bars = [
            Bar(
                f"{row['group']}: {_feature(row)}",
                Estimate.of(row, "effect"),
                faint=row not in clear,
            )
            for row in found
        ]
        measure = "How much more the group uses it than the other authors, in standard deviations"
        chart = Chart(measure, bars, 0, "{:.1f}", "no difference", "too uncertain to count")
        yield Finding(sentence, chart, found[:1])


def _feature(row: dict[str, str]) -> str:
    feature = row["uses_more"]
    if row["kind"] == "mark":
        return MARK_NAMES.get(feature, f"the mark “{feature}”")
    return feature if row["kind"] == "habit" else f"“{feature}”"


def _topic_in_groups(rows: Rows) -> Iterator[Finding]:
    for attribute, of_attribute in groupby(rows, lambda row: row["attribute"]):
        found, name = [*of_attribute], "socioeconomic status" if attribute == "ses" else attribute
        has_items = any(row["split"] == ITEMS_APART for row in found)
        split, apart = (ITEMS_APART, ", unseen items") if has_items else (BY_AUTHOR, "")
        with suppress(Absent):
            share = _share_of_topic(found, "tfidf", split)
            bars = [
                Bar("all words", _probed(found, "tfidf")),
                Bar(f"content words masked{apart}", _probed(found, "tfidf-masked", split)),
                Bar(f"function words alone{apart}", _probed(found, "tfidf-function", split)),
            ]
            sentence = (
                f"A classifier guesses an author's {name} from the words of one text with a "
                f"macro-F1 of {bars[0].estimate.value:.2f}, where 1 is perfect. Of its lead over "
                f"chance, {share} is due to the topic: it is lost when the content words are masked"
                + (" and the reviewed items are new to the classifier." if has_items else ".")
            )
            chart = Chart(MACRO_F1, bars, _probed(found, "random").value)
            yield Finding(sentence, chart, found[:1])


FINDINGS = [
    Summary(GROUPS, "group_differences", _differences),
    Summary(GROUPS, "probes", _topic_in_groups),
]
CLAIMS = [
    Claim(
        "Socioeconomic status survives in the style model",
        ZHU_JURGENS,
        "A classifier on the vectors of the style model, left unchanged (the frozen model), "
        "predicts whether an unseen author reviews cheap or expensive items better than chance. "
        "Chance is a guess or a classifier trained on shuffled labels, whichever does better. What "
        "was bought also gives the price away, so the classifier must still succeed with content "
        "words masked and on items that it has not seen. So must one on function words alone.",
        ("probes", "readability", "groups"),
        ("domains",),
        _ses,
        "ses",
        "add `probes` to `experiments`, on reviews whose items have prices",
        "ses-shuffled",
        headline="macro-F1 of the frozen model / with content masked and items apart / of function "
        "words alone",
        published="0.592",
    ),
    Claim(
        "The domain fades from the style model",
        ZHU_JURGENS,
        "A classifier on the vectors of the style model, left unchanged (the frozen model), "
        "predicts a text's domain worse than classifiers on word frequencies, on stylometric "
        "features or on a fine-tuned transformer. A style model that has learnt little would pass "
        "too, so read this together with the first claim.",
        ("probes",),
        (),
        _domain,
        "domain",
        "add `probes` to `experiments`, on a corpus with domains, such as forums",
        headline="macro-F1 of the frozen model / of TF-IDF",
        published="0.343 / 0.601",
    ),
]
