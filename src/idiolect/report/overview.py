"""All the claims at once: how many came to each verdict, and a table of claims by corpus."""

from collections import Counter
from collections.abc import Mapping, Sequence

import pandas as pd

from idiolect.report.claims import CONTRADICTED, FAILS, HOLDS, NOT_RUN, SUPPORTED, UNDECIDED, Claim
from idiolect.report.decisions import Decision
from idiolect.report.typesetting import Layout

Decisions = Sequence[tuple[Claim, Mapping[str, Decision]]]  # each claim's, by corpus
BOTH = "supported on one corpus and contradicted on another"
IN_BOTH = "holds on one corpus and fails on another"
SIMULATED = " on simulated data"


def overall(decisions: Mapping[str, Decision]) -> str:
    """One verdict for a claim. The paper's own experiment speaks before any stand-in, and simulated
    data speak only where no real corpus tested the claim."""
    ran = [decision for decision in decisions.values() if decision.verdict != NOT_RUN]
    real = {d.verdict for d in ran if "the data are simulated" not in d.stand_in}
    verdicts = real or {decision.verdict for decision in ran}
    for pair, mixed in {(SUPPORTED, CONTRADICTED): BOTH, (HOLDS, FAILS): IN_BOTH}.items():
        if decided := [verdict for verdict in pair if verdict in verdicts]:
            return (mixed if len(decided) > 1 else decided[0]) + ("" if real else SIMULATED)
    return UNDECIDED if ran else NOT_RUN


def tally(decisions: Decisions) -> str:
    verdicts = Counter(overall(by_corpus) for _, by_corpus in decisions).most_common()
    own, stand_ins = [], []
    for verdict, count in verdicts:
        if verdict.startswith(("holds", "fails")):
            wording = verdict.replace(" in a stand-in", "")
            if count > 1:
                wording = wording.replace("holds", "hold").replace("fails", "fail")
            stand_ins.append(f"{count} {wording}")
        else:
            own.append(f"{count} {verdict}")
    if not stand_ins:
        return f"Of the papers' {len(decisions)} claims: {', '.join(own)}."
    only = sum(count for verdict, count in verdicts if verdict.startswith(("holds", "fails")))
    return (
        f"Of the papers' {len(decisions)} claims: "
        f"{', '.join([*own, f'{only} decided only for a stand-in'])}. A stand-in has another "
        "model or far less data than the paper, so it neither supports nor contradicts the paper. "
        f"For the stand-ins: {', '.join(stand_ins)}."
    )


def _figures(decision: Decision) -> str:
    return " / ".join(f"{value:.3f}" for value in decision.headline)


def claim_rows(decisions: Decisions) -> pd.DataFrame:
    """A row for each claim and corpus."""
    return pd.DataFrame(
        {
            "claim": claim.title,
            "corpus": corpus,
            "verdict": decision.verdict,
            "model": decision.model,
            "measure": claim.headline,
            "figures": _figures(decision),
            "published": claim.published,
            "stand_in": "; ".join(decision.stand_in),
            "note": "; ".join(decision.remarks),
        }
        for claim, by_corpus in decisions
        for corpus, decision in by_corpus.items()
    )


def claims_by_corpus(decisions: Decisions, corpora: Sequence[str]) -> Layout:
    def cell(decision: Decision) -> str:
        figures = ": ".join(filter(None, [decision.verdict, _figures(decision)]))
        return f"{figures} ({decision.model})" if decision.model else figures

    rows = [
        [claim.title, claim.headline, claim.published, *(cell(found[name]) for name in corpora)]
        for claim, found in decisions
    ]
    headings = ["Claim", "Figures", "Paper", *corpora]
    return Layout(tally(decisions), headings, [False] * len(headings), rows)
