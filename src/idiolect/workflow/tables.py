"""Which tables and figures a study has, and which jobs' files they are made from."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from idiolect.corpus.formats.registry import FORMATS
from idiolect.definitions import defines
from idiolect.experiments.base import EXPERIMENTS, Labels, ScoreTable
from idiolect.report.stand_ins import is_papers_model
from idiolect.workflow.plan import Study

TABLE_FORMS, FIGURE_FORMS = ("csv", "md", "tex"), ("png", "pdf")


class Exhibits:
    """The tables and figures of every experiment, and which of them this study makes."""

    def __init__(self, study: Study) -> None:
        self.study = study
        experiments = study.experiments
        self.tables = {
            table.name: table for found in experiments.values() for table in found.tables
        }
        self.figures = {
            figure.name: figure for found in experiments.values() for figure in found.figures
        }
        self.drawings = {
            figure.name: f"{EXPERIMENTS.module(name)}.draw_{figure.name}"
            for name, found in experiments.items()
            for figure in found.figures
        }
        self.scored = [name for name in self.tables if study.score_rows(name)]
        # For each other table: the files that hold its rows, with the labels that those lack.
        self.gathered: dict[str, list[tuple[Labels, str]]] = {}
        for name, corpus in study.corpora.items():
            tables = (
                table for chosen in corpus.plan.experiments for table in experiments[chosen].tables
            )
            for table in tables:
                for labels in [] if isinstance(table, ScoreTable) else table.each(corpus.plan):
                    shown = {key: labels[key] for key in labels if key not in table.hidden_labels}
                    file = str(corpus.plan.file(table.rows_file, **labels))
                    self.gathered.setdefault(table.name, []).append(
                        ({"corpus": name} | shown, file)
                    )

    def corpora_in(self, table: str) -> list[str]:
        names = [labels["corpus"] for labels, _ in self.gathered.get(table, [])]
        return list(dict.fromkeys(names + [name for name, _ in self.study.score_rows(table)]))

    @property
    def readable(self) -> list[str]:
        """The tables that are also typeset, and shown in the report."""
        return [
            name for name, table in self.tables.items() if table.caption and self.corpora_in(name)
        ]

    def table_files(self) -> list[str]:
        return [
            f"tables/{name}.{form}"
            for name, table in self.tables.items()
            if self.corpora_in(name)
            for form in (TABLE_FORMS if table.caption else ["csv"])
        ]

    def figure_files(self, forms: Iterable[str] = FIGURE_FORMS) -> list[str]:
        return [
            f"figures/{corpus}/{name}.{form}"
            for name, figure in self.figures.items()
            for corpus in self.corpora_in(figure.table)
            for form in forms
        ]

    def _declared(self, name: str) -> list[str]:
        """Where each experiment's are defined."""
        modules = map(EXPERIMENTS.module, self.study.experiments)
        return [f"{module}.{name}" for module in modules if defines(module, name)]

    def claims(self) -> list[str]:
        return self._declared("CLAIMS")

    def findings(self) -> list[str]:
        return self._declared("FINDINGS")

    def other_models(self) -> list[str]:
        """The names in the tables' `model` columns that stand for none of the papers' models."""
        models = self.study.models
        found = {name for name, m in models.items() if not is_papers_model(m.recipe, m.settings)}
        named_by_recipe = {model.recipe for model in models.values()} - models.keys()  # in Table 4
        return sorted(found | {name for name in named_by_recipe if not is_papers_model(name, {})})

    def remove_leftovers(self, results: Path) -> list[Path]:
        """Deletes the tables and figures that the study no longer has. Other files stay."""
        # Of a user's experiment that has left the study, only its jobs' logs still tell.
        tables = {*self.tables, *(log.stem for log in results.glob("logs/tabulate/*.log"))}
        drawn = (log.stem.rpartition(".")[2] for log in results.glob("logs/plot_figure/*.log"))
        made = [
            *(f"tables/{name}.{form}" for name in tables for form in TABLE_FORMS),
            *(
                f"figures/*/{name}.{form}"
                for name in {*self.figures, *drawn}
                for form in FIGURE_FORMS
            ),
        ]
        found = {path for pattern in made for path in results.glob(pattern)}
        leftovers = sorted(found - {results / f for f in self.table_files() + self.figure_files()})
        for path in leftovers:
            path.unlink()
            if not any(path.parent.iterdir()):
                path.parent.rmdir()
        return leftovers


def read_published(path: Path) -> dict[str, list[Labels]]:
    """The lines of published.csv by table, so that editing one redraws only its own."""
    by_table: dict[str, list[Labels]] = {}
    with path.open(encoding="utf-8-sig", newline="") as file:
        for line in csv.DictReader(file):
            by_table.setdefault(line["table"], []).append(line)
    return by_table


def corpus_labels(study: Study, names: list[str]) -> dict[str, dict[str, Any]]:
    """Whether each corpus is simulated, which of the paper's is nearest, and if it is that one."""
    labels = {}
    for name in names:
        corpus = study.corpora[name]
        nearest = "reddit" if FORMATS[corpus.origin["format"]].reddit else "amazon"
        same = study.name == "paper" and name == nearest and not corpus.plan.simulated
        labels[name] = {"simulated": corpus.plan.simulated, "nearest": nearest, "same": same}
    return labels
