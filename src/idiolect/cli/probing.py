"""Whether each probe of `idiolect run --corpus` can run, found out before the study's first job."""

from collections.abc import Iterator
from pathlib import Path

from idiolect.corpus.prices import read_prices
from idiolect.corpus.schema import read_test_texts
from idiolect.corpus.survey import read_attributes
from idiolect.errors import Unsupported
from idiolect.experiments.probes import probed
from idiolect.experiments.probes.groups import in_groups
from idiolect.workflow.plan import Corpus


def _side_tables(corpus: Corpus, attribute: str, scratch: Path) -> list[Path]:
    """The prices or the attribute's values, as the study's own jobs will read them."""
    if attribute in corpus.plan.attributes:
        origin, path = corpus.origin, scratch / "attribute.parquet"
        sources = [*map(Path, origin["source"])]
        values = read_attributes(
            sources, attribute, origin["format"], origin["include"], **corpus.reader_options
        )
        values[["author", "value"]].to_parquet(path, index=False)
        return [path]
    paths = [scratch / f"prices-{part}.parquet" for part in corpus.prices]
    for path, job in zip(paths, corpus.prices.values(), strict=True):
        if not path.exists():
            files = [Path(source.path) for source in job]
            read_prices(files, path, scratch / "prices.json", **corpus.price_options)
    return paths


def impossible_probes(corpus: Corpus, texts: Path, splits: Path) -> Iterator[tuple[str, str]]:
    """Each attribute that gives the test authors no groups, and why."""
    if "probes" not in corpus.plan.experiments:
        return
    tested = read_test_texts(texts, splits, ["author", "domain", "item"]).to_pandas()
    for attribute in (labels["attribute"] for labels in probed(corpus.plan)):
        side = _side_tables(corpus, attribute, texts.parent)
        try:
            in_groups(tested, attribute, side, corpus.settings["probed"], 0)
        except Unsupported as reason:
            yield attribute, str(reason)
