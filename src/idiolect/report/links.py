"""The tables and the page of a search for linked accounts."""

from collections.abc import Mapping
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from idiolect.errors import IdiolectError
from idiolect.files import atomically, digest_of
from idiolect.forensic.habits import Habits
from idiolect.forensic.links import Links
from idiolect.forensic.verdicts import ratio
from idiolect.report.figures import COLOURS
from idiolect.report.pages import picture, write_page
from idiolect.report.tables import write_table

PAGE, TITLE = "index.html", "<title>Linked accounts</title>"
TABLES = ("links", "groups", "copies", "accounts")
GROUPS_DRAWN, ACROSS, MEMBERS_DRAWN = 36, 6, 12
LINKS_SHOWN, UNCALIBRATED_SHOWN, COPIES_SHOWN = 50, 10, 20


def require_usable(folder: Path) -> None:
    page, names = folder / PAGE, [PAGE, *(f"{name}.csv" for name in TABLES)]
    if folder.is_file():
        raise IdiolectError(f"{folder} is a file, and should be a folder.")
    is_ours = page.is_file() and TITLE.encode() in page.read_bytes()
    if not is_ours and (taken := [name for name in names if (folder / name).exists()]):
        raise IdiolectError(
            f"{folder / taken[0]} is not from an earlier `link`. Move it, or name another folder."
        )


def _draw_groups(found: Links, labels: Mapping[str, str], axes: Axes) -> None:
    strengths = found.links["probability"].fillna(found.links["score"].rank(pct=True) ** 3)
    strength = dict(
        zip(zip(found.links["a"], found.links["b"], strict=True), strengths, strict=True)
    )
    for number, group in enumerate(found.groups[:GROUPS_DRAWN]):
        drawn, centre = group[:MEMBERS_DRAWN], complex(number % ACROSS, -(number // ACROSS))
        turns = np.exp(2j * np.pi * (np.arange(len(drawn)) / len(drawn) + 0.25))
        places = dict(zip(drawn, centre + 0.3 * turns, strict=True))
        for pair in combinations(drawn, 2):
            ends, weight = np.array([places[name] for name in pair]), strength.get(pair, 0)
            axes.plot(ends.real, ends.imag, color=COLOURS[0], lw=3 * weight, alpha=0.7)
        for name, place in places.items():
            box = {"boxstyle": "round", "facecolor": "white", "edgecolor": "0.4"}
            style = {"ha": "center", "va": "center", "size": 7, "bbox": box, "parse_math": False}
            axes.text(place.real, place.imag, labels[name][:14], **style)  # type: ignore[arg-type]
    axes.set(xlim=(-0.5, ACROSS - 0.5), ylim=(-(number // ACROSS) - 0.5, 0.5))
    axes.set_axis_off()


def write_links(found: Links, folder: Path, top: int, show_names: bool) -> None:
    """The tables have the accounts' names. The page has numbers, which `accounts.csv` explains."""
    left_out = {name: why for why, names in found.left_out.items() for name in names}
    # In an order that tells nothing of a name.
    names = sorted([*found.texts, *left_out], key=lambda n: digest_of([n, found.texts.get(n)]))
    numbers = {name: number for number, name in enumerate(names, 1)}
    labels = {name: name if show_names else str(number) for name, number in numbers.items()}
    members = [(n, name) for n, group in enumerate(found.groups, 1) for name in group]
    tables = {
        "links": found.links.head(top),
        "groups": pd.DataFrame(members, columns=["group", "account"]),
        "copies": found.copies,
        "accounts": pd.DataFrame(
            {"number": numbers.values(), "account": names, "left_out": [*map(left_out.get, names)]}
        ),
    }
    strong = found.links.query("probability > 0.5").head(LINKS_SHOWN)
    strong = found.links.head(UNCALIBRATED_SHOWN) if found.share is None else strong
    habits, rows = Habits(found.texts), -(-min(GROUPS_DRAWN, len(found.groups)) // ACROSS)
    folder.mkdir(parents=True, exist_ok=True)
    write_page(
        "links.html",
        folder / PAGE,
        found=found,
        labels=labels,
        show_names=show_names,
        figure=rows and picture(partial(_draw_groups, found, labels), (7.5, 1.25 * rows)),
        groups_drawn=GROUPS_DRAWN,
        strong=[(row, habits.shared(row.a, row.b)) for row in strong.itertuples()],
        copies=[*found.copies.head(COPIES_SHOWN).itertuples()],
        ratio=ratio,
    )
    for name, table in tables.items():
        with atomically(folder / f"{name}.csv") as file:
            write_table(table, file)
