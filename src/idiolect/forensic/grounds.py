"""What an attribution rests on and how often it errs, in sentences."""

from collections.abc import Iterator, Mapping
from typing import Any

from idiolect.forensic.verdicts import rate_in_words


def grounds(answer: Mapping[str, Any]) -> Iterator[str]:
    if answer.get("false_accept_rate") is not None:
        percent = f"{100 * answer['false_accept_rate']:g}"
        yield (
            f"Someone else is taken for a candidate about {percent}% of the time, judged by "
            f"{answer['measured_on']}."
        )
        if (missed := answer["false_reject_rate"]) is None:
            yield "How often a true author is turned away is unknown: no candidate has two texts."
        else:
            counts = answer["same_author_trials"], answer["false_reject_at_most"]
            yield f"A true author is turned away in {rate_in_words(missed, *counts)}"
    if found := answer.get("cross_validation"):
        yield (
            "The best candidate is the author of {correct:,} of {total:,} known documents when "
            "they are left out ({scheme}): {mean_over_candidates:.0%} for the average candidate, "
            "where chance gives {chance:.0%}.".format(**found)
        )
    yield from filter(None, [answer.get("choice"), answer.get("population")])
