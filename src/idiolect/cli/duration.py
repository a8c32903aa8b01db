"""A rough time for each stage of a study of one corpus, before any job has run.

The rates are seconds of one core with bf16, from the job records of the demo and of a study of
tweets. Those of a GPU are arithmetic.
"""

import math

from idiolect.cli.stages import ANALYSES, CORPORA, MODELS, TABLES
from idiolect.corpus.survey import Survey
from idiolect.methods.planning import Model
from idiolect.workflow.plan import Corpus, Study

FULL_DEPTH = 12
TRAINING_A_LAYER, SCORING_A_LAYER = 0.05, 0.01  # for each pair
# A model without layers costs no more beyond this many pairs: they share their texts.
TRAINING_OTHERS, SCORING_OTHERS, ENOUGH_PAIRS = 0.0015, 0.0015, 4000
READING, FINGERPRINTING = 2.5e-6, 1.2e-4  # for each word
LOADING_A_MODEL, AN_ATTRIBUTE, OTHER_ANALYSES, REPORTING = 1, 50, 50, 30
# The longest jobs leave cores idle, and more so where there are many.
SPEED_UP_POWER, MOST_AT_ONCE = 0.7, 8


def _model_seconds(model: Model, training: float, scored: float, gpu: bool) -> float:
    needs, settings = model.needs, model.settings
    pairs = min(training, settings.get("max_pairs") or math.inf)
    if not needs.gpu:
        return TRAINING_OTHERS * min(pairs, ENOUGH_PAIRS) + SCORING_OTHERS * scored
    steps = pairs * settings.get("epochs", 0)
    if gpu:
        return float(2 * (needs.training.seconds * steps + needs.using.seconds * scored) / 1000)
    layers = settings.get("layers", 1) or FULL_DEPTH
    return float(layers * (TRAINING_A_LAYER * steps + SCORING_A_LAYER * scored))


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
