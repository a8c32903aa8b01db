"""How groups of authors differ: the words, marks and habits with the largest effects."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

from idiolect.corpus.words import WORD, WORD_OR_MARK
from idiolect.errors import Unsupported
from idiolect.evaluation.rows import Row, not_run
from idiolect.experiments.probes import Probed
from idiolect.experiments.probes.groups import in_groups, spread_sample
from idiolect.frames import read_frame

COMMONEST = {"word": 1000, "mark": 40}
LISTED = {"word": 6, "mark": 2, "habit": 2}  # for each group
MOST_TEXTS, MOST_GROUPS = 200_000, 6
FEWEST_USERS = 5  # a word that fewer authors use could identify them
HABITS = {
    "words of seven letters or more": r"[^\W\d_]{7,}",
    "numbers": r"\b\d[\d.,]*",
    "apostrophes within words": r"\w['\u2019]\w",
    "stretched letters, as in sooo": r"([^\W\d_])\1\1+",
    "repeated ! or ?": r"[!?]{2,}",
    "ellipses": r"\.{2,}|\u2026",
    "emoticons and emoji": r"(?<!\w)[:;]-?[)(DP](?!\w)|[\U0001f300-\U0001faff\u2600-\u27bf]",
    "sentence ends": r"[.!?]+(?!\S)|[\u3002\uff01\uff1f]",
    "two spaces after a sentence": r"[.!?]  \S",
    "paragraph breaks": r"\n\n+",
}
SENTENCE_START = re.compile(r"[.!?]\s+(\w)")
Matrix = NDArray[np.float64]


def _counts(text: str) -> tuple[Counter[tuple[str, str]], int]:
    """Each feature by its kind and name, and the number of words."""
    tokens, counts, words = Counter(WORD_OR_MARK.findall(text)), Counter[tuple[str, str]](), 0
    for token, count in tokens.items():
        kind = "word" if WORD.match(token) else "mark"
        counts[kind, token.lower().replace("\u2019", "'")] += count
        words += count * (kind == "word")
        if kind == "word" and token[0].isupper():
            shouted = token.isupper() and len(token) > 1
            counts["habit", "words in capitals" if shouted else "capitalised words"] += count
    for name, pattern in HABITS.items():
        counts["habit", name] = len(re.findall(pattern, text))
    starts = SENTENCE_START.findall(text)
    counts["habit", "sentences that start in lower case"] = sum(map(str.islower, starts))
    return +counts, words


def author_rates(written: Sequence[str]) -> tuple[pd.DataFrame, Matrix]:
    """Each author's rates per 1,000 words of the features that most use, and her thousands."""
    counts, words = zip(*map(_counts, written), strict=True)
    users = Counter(feature for author in counts for feature in author)
    ranked = sorted((f for f in users if users[f] >= FEWEST_USERS), key=lambda f: (-users[f], f))
    features = [
        feature
        for kind in LISTED
        for feature in [f for f in ranked if f[0] == kind][: COMMONEST.get(kind)]
    ]
    if not features:
        raise Unsupported(f"no word is used by {FEWEST_USERS} authors")
    rates = np.array([[author[feature] for feature in features] for author in counts], float)
    thousands = np.maximum(words, 1) / 1000
    return pd.DataFrame(rates / thousands[:, None], columns=features), thousands


def effects(rates: Matrix, thousands: Matrix, members: NDArray[np.bool_]) -> tuple[Matrix, Matrix]:
    """Cohen's d of the members against the rest, and Welch's standard error in the same unit."""
    sides = members, ~members
    # A group that wrote little can lack a word by chance, and would then seem not to vary.
    variances = [
        np.maximum(
            rates[side].var(axis=0, ddof=1), rates.mean(axis=0) * np.mean(1 / thousands[side])
        )
        for side in sides
    ]
    spread = np.sqrt(np.mean(variances, axis=0))
    error = np.sqrt(variances[0] / members.sum() + variances[1] / (~members).sum())
    return (rates[members].mean(axis=0) - rates[~members].mean(axis=0)) / spread, error / spread


def largest_effects(rates: pd.DataFrame, thousands: Matrix, labels: pd.Series) -> Iterator[Row]:
    """Among a thousand features some differ by chance, so the intervals hold for all at once, by
    Bonferroni's correction."""
    values, (codes, groups) = rates.to_numpy(), pd.factorize(labels, sort=True)
    comparisons = values.shape[1] * (len(groups) if len(groups) > 2 else 1)
    kinds, names = map(np.array, zip(*rates.columns, strict=True))
    for number, group in enumerate(groups):
        members = codes == number
        effect, error = effects(values, thousands, members)
        critical = stats.t.isf(0.025 / comparisons, min(members.sum(), (~members).sum()) - 1)
        order = np.argsort(-effect, kind="stable")
        order = order[effect[order] > 0]
        chosen = {n for kind, most in LISTED.items() for n in order[kinds[order] == kind][:most]}
        for n in (n for n in order if n in chosen):
            yield {
                "group": group,
                "uses_more": names[n],
                "kind": kinds[n],
                "effect": effect[n],
                "effect_low": effect[n] - critical * error[n],
                "effect_high": effect[n] + critical * error[n],
                "per_1000_words": values[members, n].mean(),
                "others_per_1000_words": values[~members, n].mean(),
                "authors": int(members.sum()),
            }


def group_differences(
    corpus: Path, side: Sequence[Path], attribute: str, settings: Probed, seed: int
) -> list[Row]:
    """No model takes part, so the authors of every split count."""
    texts = read_frame(corpus, columns=["author", "domain", "item", "text"])
    try:
        grouped = in_groups(texts, attribute, side, settings | {"max_classes": MOST_GROUPS}, seed)
        grouped = spread_sample(grouped, MOST_TEXTS, seed)
        authors = grouped.groupby("author").agg(label=("label", "first"), text=("text", "\n".join))
        return list(largest_effects(*author_rates(authors["text"].tolist()), authors["label"]))
    except Unsupported as reason:
        return [{"note": not_run(reason)}]
