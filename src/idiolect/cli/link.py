"""`idiolect link`: which accounts of a corpus have one writer."""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from idiolect.api import Model
from idiolect.cli.arguments import reading_options
from idiolect.cli.output import aligned, show
from idiolect.forensic.verdicts import ratio
from idiolect.report.links import PAGE, require_usable

LINKS_PRINTED, COPIES_PRINTED = 20, 5


def _lines(result: dict[str, Any]) -> Iterator[str]:
    yield f"Compared all {result['pairs_searched']:,} pairs of {result['accounts']:,} accounts."
    yield from (f"Left out: {len(names):,} {why}." for why, names in result["left_out"].items())
    links, share = result["links"][:LINKS_PRINTED], result["share"]
    if share is None:
        rows = [(link["a"], link["b"], f"{link['score']:.1f}") for link in links]
        yield from aligned([("account", "account", "score"), *rows])
    else:
        yield (
            f"The probabilities take a share of {share:.2g} of them, or about "
            f"{share * result['pairs_searched']:,.0f}, to have one writer (--share)."
        )
        weighed = [
            (k["a"], k["b"], ratio(k["likelihood_ratio"]), f"{min(0.99, k['probability']):.2f}")
            for k in links
        ]
        yield from aligned([("account", "account", "ratio", "probability"), *weighed])
    yield f"Groups: {len(result['groups']):,}"
    yield from (f"  {', '.join(group)}" for group in result["groups"][:LINKS_PRINTED])
    if copies := result["copies"]:
        yield f"{len(copies):,} pairs have passages in common, which were left out. The longest:"
        yield from aligned(
            [(c["a"], c["b"], f"{c['words']:,} words") for c in copies[:COPIES_PRINTED]]
        )
    yield from (f"Warning: {warning}" for warning in result["warnings"])
    yield from [f"The page is {result['page']}"] if result["page"] else []


def execute(given: Namespace) -> None:
    if given.output:
        require_usable(given.output)
    found = Model(given.model).link(
        given.corpus, given.reference, given.share, **reading_options(given)
    )
    if given.output:
        found.save(given.output, given.top, given.show_names)
    links = found.links.head(given.top)
    result = {
        "links": links.astype(object).where(links.notna(), None).to_dict("records"),
        "groups": found.groups,
        "copies": found.copies.to_dict("records"),
        "accounts": len(found.texts),
        "left_out": found.left_out,
        "pairs_searched": found.pairs_searched,
        "share": found.share,
        "warnings": found.warnings,
        "page": given.output and str(given.output / PAGE),
    }
    show(result, _lines(result), given.json)
