"""The figures that the papers print. They are shown, and nothing is computed from them."""

from collections.abc import Mapping, Sequence

from idiolect.evaluation.rows import Row


def _matches(row: Row, selector: str) -> bool:
    """A selector reads `column=value|value;column=value`."""
    conditions = (condition.split("=") for condition in selector.split(";"))
    return all(str(row.get(column)) in values.split("|") for column, values in conditions)


def published_beside(row: Row, lines: Sequence[Mapping[str, str]], nearest: str, same: bool) -> Row:
    """The figures on the `nearest` of the paper's corpora; for other data, else those on Amazon.

    No corpus here is the second paper's tweets, which are not public.
    """
    for corpus in [nearest, "twitter"] if same else [nearest, "amazon", "twitter"]:
        found = {
            f"published_{line['column']}": line["value"]
            for line in lines
            if line["corpus"] == corpus and _matches(row, line["rows"])
        }
        if found:
            name = corpus.capitalize()
            return found | {
                "published_on": name if same and corpus == nearest else f"other data ({name})"
            }
    return {}
