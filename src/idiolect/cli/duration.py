"""A rough time for each stage of a study and for each network's jobs, before any has run.

The rates are seconds of one core with bf16, from the job records of the demo and of a study of
tweets. Those of a GPU are arithmetic. The controller imports this, and may have no pandas.
"""

from __future__ import annotations

import math
from pathlib import Path
from typing import TYPE_CHECKING

from idiolect.cli.stages import ANALYSES, CORPORA, MODELS, TABLES, Cost
from idiolect.methods.planning import Model
from idiolect.workflow.plan import Corpus, Study

if TYPE_CHECKING:
    from idiolect.corpus.survey import Survey

FULL_DEPTH = 12
TRAINING_A_LAYER, SCORING_A_LAYER = 0.05, 0.01  # for each pair
WITHOUT_BF16 = 2.5  # how many times as long a layer takes
ADHOMINEM = 0.16  # its time, as a share of a layer's
USUAL_TRAINING, USUAL_SCORED = 1100, 900  # pairs, as in the demo, until a corpus has been read
# A model without layers costs no more beyond this many pairs: they share their texts.
TRAINING_OTHERS, SCORING_OTHERS, ENOUGH_PAIRS = 0.0015, 0.0015, 4000
READING, FINGERPRINTING = 2.5e-6, 1.2e-4  # for each word
LOADING_A_MODEL, AN_ATTRIBUTE, OTHER_ANALYSES, REPORTING = 1, 50, 50, 30
# The longest jobs leave cores idle, and more so where there are many.
SPEED_UP_POWER, MOST_AT_ONCE = 0.7, 8


def lacks_bf16() -> bool:
    """From the kernel's list, since torch takes seconds to import."""
    listing = Path("/proc/cpuinfo")
    return not listing.exists() or "bf16" not in listing.read_text("utf-8", "replace")


def _model_seconds(model: Model, training: float, scored: float, gpu: bool) -> float:
    needs, settings = model.needs, model.settings
    pairs = min(training, settings.get("max_pairs") or math.inf)
    if not needs.gpu:
        return TRAINING_OTHERS * min(pairs, ENOUGH_PAIRS) + SCORING_OTHERS * scored
    steps = pairs * settings.get("epochs", 0)
    if gpu:
        return float(2 * (needs.training.seconds * steps + needs.using.seconds * scored) / 1000)
    layers = settings.get("layers", 1) or FULL_DEPTH
    weight = layers * (WITHOUT_BF16 if lacks_bf16() else 1)
    if model.recipe == "adhominem":
        weight = ADHOMINEM
    return float(weight * (TRAINING_A_LAYER * steps + SCORING_A_LAYER * scored))


def network_cost(rule: str, corpus: Corpus, model: Model, gpu: bool) -> Cost:
    """Of a job that trains, scores or cross-validates a network."""
    training = corpus.plan.count("pairs", "train") or USUAL_TRAINING
    scored = corpus.plan.count("pairs", "dev", "test") or USUAL_SCORED
    if rule == "score_pairs":
        return Cost(LOADING_A_MODEL + _model_seconds(model, 0, scored, gpu), 0)
    seconds = LOADING_A_MODEL + _model_seconds(model, training, 0, gpu)
    if rule == "cross_validate":
        return Cost(seconds * corpus.settings["cross_validation"]["folds"], 0)
    return Cost(seconds, model.settings.get("epochs", 0))


def _analyses_seconds(corpus: Corpus, found: Survey) -> float:
    settings, experiments = corpus.settings, corpus.plan.experiments
    attributes = len(corpus.plan.attributes) + bool(corpus.prices) + (found.domains > 1)
    probed = attributes if "probes" in experiments else 0
    share = min(1, (settings["population"]["max_authors"] or math.inf) / found.authors)
    words = share * found.words if "split_half" in experiments else 0
    return float(OTHER_ANALYSES + AN_ATTRIBUTE * probed + FINGERPRINTING * words)


def expected_seconds(study: Study, found: Survey, cores: int, gpu: bool) -> dict[str, float]:
    corpus = next(iter(study.corpora.values()))
    authors = min(found.authors, corpus.filters["max_authors"] or math.inf)
    each, share = corpus.pairs["per_author"], corpus.splits["train"]
    most = 2 * found.words / found.median_words  # few texts give few pairs
    training = min(most, 2 * authors * share * (corpus.pairs["per_training_author"] or each))
    scored = min(most, 2 * authors * (1 - share) * each)
    folds = corpus.settings["cross_validation"]["folds"]
    speed_up, models = min(cores, MOST_AT_ONCE) ** SPEED_UP_POWER, 0.0
    for run, in_folds in {(r.run, r.in_folds) for rows in corpus.score_rows.values() for r in rows}:
        model = study.models[run]
        seconds = (folds if in_folds else 1) * _model_seconds(model, training, scored, gpu)
        models += (LOADING_A_MODEL + seconds) / (1 if gpu and model.needs.gpu else speed_up)
    return {
        CORPORA: READING * found.words,
        MODELS: models,
        ANALYSES: _analyses_seconds(corpus, found) / speed_up,
        TABLES: REPORTING / speed_up,
    }
