"""The tables and the page of a search for linked accounts."""

import math
from collections.abc import Mapping
from functools import partial
from itertools import chain, combinations
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from idiolect.corpus.words import first_words, without_name
from idiolect.errors import IdiolectError
from idiolect.files import atomically, digest_of
from idiolect.forensic.habits import WORDS_EACH, Habit, Habits
from idiolect.forensic.links import Links
from idiolect.report.figures import COLOURS
from idiolect.report.pages import NotebookFigure, drawn, rendered, write_page
from idiolect.report.tables import write_table

PAGE, TITLE = "index.html", "<title>Linked accounts</title>"
TABLES = ("links", "groups", "copies", "accounts")
GROUPS_DRAWN, ACROSS, MEMBERS_DRAWN = 36, 6, 12
LINKS_SHOWN, UNCALIBRATED_SHOWN, COPIES_SHOWN = 50, 10, 20
ACCOUNTS_READ, HABITS_SHOWN = 2000, 6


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
        members, centre = group[:MEMBERS_DRAWN], complex(number % ACROSS, -(number // ACROSS))
        turns = np.exp(2j * np.pi * (np.arange(len(members)) / len(members) + 0.25))
        places = dict(zip(members, centre + 0.3 * turns, strict=True))
        for pair in combinations(members, 2):
            ends, weight = np.array([places[name] for name in pair]), strength.get(pair, 0)
            axes.plot(ends.real, ends.imag, color=COLOURS[0], lw=3 * weight, alpha=0.7)
        for name, place in places.items():
            box = {"boxstyle": "round", "facecolor": "white", "edgecolor": "0.4"}
            style = {"ha": "center", "va": "center", "size": 7, "bbox": box, "parse_math": False}
            axes.text(place.real, place.imag, labels[name][:14], **style)  # type: ignore[arg-type]
    axes.set(xlim=(-0.5, ACROSS - 0.5), ylim=(-(number // ACROSS) - 0.5, 0.5))
    axes.set_axis_off()


def _numbers(found: Links) -> dict[str, int]:
    """For every account, in an order that tells nothing of its name."""
    names = [*found.texts, *(name for names in found.left_out.values() for name in names)]
    names.sort(key=lambda name: digest_of([name, found.texts.get(name)]))
    return {name: number for number, name in enumerate(names, 1)}


def _labels(found: Links, show_names: bool) -> dict[str, str]:
    return {name: name if show_names else str(number) for name, number in _numbers(found).items()}


def link_tables(found: Links) -> dict[str, pd.DataFrame]:
    """They have the accounts' names, and `accounts` explains the page's numbers."""
    left_out = {name: why for why, names in found.left_out.items() for name in names}
    members = [(n, name) for n, group in enumerate(found.groups, 1) for name in group]
    accounts = [(number, name, left_out.get(name)) for name, number in _numbers(found).items()]
    return {
        "links": found.links,
        "groups": pd.DataFrame(members, columns=["group", "account"]),
        "copies": found.copies,
        "accounts": pd.DataFrame(accounts, columns=["number", "account", "left_out"]),
    }


def link_figures(found: Links, show_names: bool) -> dict[str, NotebookFigure]:
    if not (rows := math.ceil(min(GROUPS_DRAWN, len(found.groups)) / ACROSS)):
        return {}
    draw = partial(_draw_groups, found, _labels(found, show_names))
    return {"groups": drawn(draw, (7.5, 1.25 * rows))}


def _shared_habits(found: Links, pairs: list[tuple[str, str]]) -> list[list[Habit]]:
    """No rare word is among them, nor an account's own name: either could tell who it is."""
    sample = {*[*found.texts][:: 1 + len(found.texts) // ACCOUNTS_READ], *chain(*pairs)}
    texts = {
        name: [without_name(first_words("\n".join(found.texts[name]), WORDS_EACH), name, "\n")]
        for name in sorted(sample)
    }
    habits = Habits([*texts.values()])
    each = (habits.shared(texts[a], texts[b], are_writers=True) for a, b in pairs)
    plain = ([h for h in own if habits.is_plain(h)] for own in each)
    return [own[:HABITS_SHOWN] for own in plain]


def links_page(found: Links, show_names: bool) -> str:
    strong = found.links.query("probability > 0.5").head(LINKS_SHOWN)
    strong = found.links.head(UNCALIBRATED_SHOWN) if found.share is None else strong
    habits = _shared_habits(found, [*zip(strong["a"], strong["b"], strict=True)])
    return rendered(
        "links.html",
        found=found,
        labels=_labels(found, show_names),
        show_names=show_names,
        figure=link_figures(found, show_names).get("groups"),
        groups_drawn=GROUPS_DRAWN,
        strong=[*zip(strong.itertuples(), habits, strict=True)],
        copies=[*found.copies.head(COPIES_SHOWN).itertuples()],
    )


def write_links(found: Links, folder: Path, top: int, show_names: bool) -> None:
    require_usable(folder)
    folder.mkdir(parents=True, exist_ok=True)
    write_page(links_page(found, show_names), folder / PAGE)
    for name, table in link_tables(found).items():
        with atomically(folder / f"{name}.csv") as file:
            write_table(table.head(top) if name == "links" else table, file)
