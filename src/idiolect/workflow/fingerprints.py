"""The fingerprint methods of a corpus, checked."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from idiolect.config import schema
from idiolect.config.checks import names, one_of
from idiolect.workflow.models import EMBEDDERS, ModelPlanner

EXPERIMENTS = ("split_half", "stability", "sociolects", "influence")
FITTED = {"pv-dm": "paragraph", "pv-dbow": "paragraph", "glove": "glove"}


@dataclass(frozen=True)
class MethodPlan:
    module: str
    variant: str | None = None
    settings: schema.AuthorVectors | None = None
    encoder: str | None = None

    def arguments(self) -> dict[str, Any]:
        return {"module": self.module, "variant": self.variant, "settings": self.settings}


@dataclass(frozen=True)
class Methods:
    measured: dict[str, MethodPlan]  # in `split_half` and `stability`
    mapped: dict[str, MethodPlan]  # in `sociolects` and `influence`

    def __getitem__(self, name: str) -> MethodPlan:
        return (self.measured | self.mapped)[name]


def plan_methods(
    given: schema.Fingerprints, vectors: schema.AuthorVectors, planner: ModelPlanner, key: str
) -> Methods:
    """A method whose encoder was removed from the study leaves with it."""
    encoders = [*planner.names_of(*EMBEDDERS), *planner.removed]
    fused_with = one_of(given["fused_encoder"], encoders, f"{key}.fused_encoder")
    known = {name: MethodPlan(module, name, vectors) for name, module in FITTED.items()}
    known |= {"tfidf": MethodPlan("tfidf"), "fused": MethodPlan("fused", encoder=fused_with)}
    known |= {f"mean-{name}": MethodPlan("mean", encoder=name) for name in encoders}

    def chosen(listed: list[str], setting: str) -> dict[str, MethodPlan]:
        plans = {name: known[name] for name in names(listed, known, f"{key}.{setting}")}
        return {name: plan for name, plan in plans.items() if plan.encoder not in planner.removed}

    return Methods(chosen(given["methods"], "methods"), chosen(given["mapped"], "mapped"))
