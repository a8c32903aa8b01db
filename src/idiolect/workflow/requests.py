"""What a probe's job asks of a cluster, and the counts of texts by which jobs are sized."""

from pathlib import Path

from idiolect.files import read_json
from idiolect.methods.base import NETWORK, Growth, Needs

# The classifiers of a probe, by the job that they share. The seconds are for one seed.
FAMILIES = {
    "lexical": Needs(False, False, 4000, Growth(0, 0), Growth(3.8, 0.5)),
    "stylometric": Needs(True, False, 6000, Growth(0, 0), Growth(29.6, 15.8)),
    "finetuned": NETWORK._replace(using=Growth(4, 12)),
    "frozen": NETWORK._replace(using=Growth(25, 3)),
}


def counted(rows: Path, column: str, splits: tuple[str, ...] = ()) -> int:
    """The sum of a column in an earlier job's counts, or 0 while a dry run has none."""
    found = read_json(rows) if rows.exists() else []
    return sum(row.get(column, 0) for row in found if not splits or row["split"] in splits)
