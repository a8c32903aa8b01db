"""`idiolect train`: one model from start to finish, without Snakemake."""

import logging
import os
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from idiolect import machine
from idiolect.analysis.verification import Run, score_rows
from idiolect.cli.inputs import opened
from idiolect.cli.model_folder import install, require_free, working_in
from idiolect.cli.output import show
from idiolect.cli.preparing import prepare
from idiolect.cli.suiting import Suited, suited_to_data, surveyed
from idiolect.config.checks import one_of
from idiolect.errors import IdiolectError
from idiolect.evaluation.rows import Row
from idiolect.evidence.calibrating import calibrate
from idiolect.files import is_writable
from idiolect.models.folder import read_description
from idiolect.models.hardware import Hardware
from idiolect.models.scoring import score_pairs
from idiolect.retrieval.encoders import fetch_encoder
from idiolect.seeds import derive_seed
from idiolect.training.recipes import train_model
from idiolect.training.task import Task
from idiolect.workflow.digests import package_digest
from idiolect.workflow.installation import planned, read_preset
from idiolect.workflow.models import Model
from idiolect.workflow.plan import Study

log = logging.getLogger(__name__)

QUICK = ("static", "ngram")  # recipes that are as good on a CPU


def _settings(assignments: list[str]) -> dict[str, Any]:
    try:
        parts = (assignment.split("=", 1) for assignment in assignments)
        return {key: yaml.safe_load(value) for key, value in parts}
    except (ValueError, yaml.YAMLError):
        raise IdiolectError("--set takes KEY=VALUE, as in --set epochs=3.") from None


def _study(suited: Suited, given: Namespace, gpu: bool) -> Study:
    listed = planned(suited.config).score_rows("verification")
    name = one_of(given.model, ["lstm", *(row.run for _, row in listed)], "--model")
    if encoder := suited.config.get("recipes", {}).get("siamese", {}).get("encoder"):
        suited.set(models={"sbert": {"encoder": encoder}})  # or its own would take precedence
    suited.set(models={name: _settings(given.set)})
    if name not in QUICK:
        why = "there is no GPU, so the model is shrunken and training cut short (see --set)"
        suited.set(None if gpu else why, **read_preset("gpu" if gpu else "train-cpu"))
    study = planned(suited.config)
    if given.encoder and not {"encoder", "tokenizer"} & {
        key for key, value in study.models[name].settings.items() if value == given.encoder
    }:
        log.warning("Warning: --encoder has no effect on this model.")
    return study


def _pretrained(model: Model, study: Study, scratch: Path) -> list[Path]:
    """From a study's resources/ if it is there, and otherwise kept in the user's cache."""
    if not (source := model.encoder):
        return []
    cached = machine.cache() / "idiolect" / "encoders" / source.key
    if Path(source.path).exists() or (cached / "record.json").exists():
        return [Path(source.path) if Path(source.path).exists() else cached]
    if not is_writable(cached.parent):
        log.warning("Warning: %s is not writable, so the encoder is not kept.", cached.parent)
        os.environ.setdefault("HF_XET_CACHE", str(scratch / "xet"))
        cached = scratch / source.key
    fetch_encoder(source.name, source.revision, cached, study.retrieval, source.with_weights)
    return [cached]


def _lines(result: Row) -> Iterator[str]:
    yield f"Saved {result['model']} in {result['folder']}"
    yield (
        f"On {result['test_authors']:,} unseen authors, AUC is {result['auc']:.3f} "
        f"[{result['auc_low']:.3f}, {result['auc_high']:.3f}] and accuracy {result['accuracy']:.3f}"
    )
    if measured := result["calibration"]:
        yield "Cllr is {cllr:.3f}, Cllr-min {cllr_min:.3f} and EER {eer:.3f}".format(**measured)
    else:
        yield f"It is not calibrated: {result['uncalibrated']}"
    yield from [f"Note: {result['note']}"] if result["note"] else []


def execute(given: Namespace) -> None:
    output, gpu = given.output.resolve(), machine.has_gpu()
    require_free(output, given.force)
    hardware = Hardware(machine.cores(), gpu, require_gpu=False, compile=False)
    with opened(given.corpus, given) as own, working_in(output) as work:
        scratch = work / "scratch"
        suited = suited_to_data(own, surveyed(own), given)
        study = _study(suited, given, gpu)
        for remark in suited.chosen:
            log.info("Note: %s", remark)
        corpus, splits, pairs = prepare(own, study)
        model, trained, whole = study.models[given.model], scratch / "trained", scratch / "whole"
        seed_name = study.seed_name(own.name)
        task = Task(
            corpus,
            pairs,
            _pretrained(model, study, scratch),
            trained,
            work / "checkpoints",
            derive_seed(study.seed, "train", seed_name, model.seeded_as),
            hardware,
            code=package_digest(),
        )
        train_model(task, model.recipe, model.settings)
        if reason := read_description(trained).facts.get("unsupported"):
            raise IdiolectError(f"{given.model} cannot be trained: {reason}.")
        log.info("Testing and calibrating")
        score_pairs(trained, corpus, pairs, hardware).to_parquet(scores := scratch / "scores")
        run = Run(own.name, {"model": given.model}, "score", trained, scores, seed_name)
        (row,) = score_rows(
            "verification", [run], study.verification["bootstrap_samples"], study.seed
        )
        authors = study.corpora[own.name].calibration["max_authors"]
        seed = derive_seed(study.seed, "calibration", seed_name)
        calibrate(trained, corpus, splits, whole, authors, seed, hardware)
        install(whole, output)
    facts = read_description(output).facts
    result = row | {"folder": str(given.output), "dropped": own.dropped}
    result |= {name: facts.get(name) for name in ("calibration", "uncalibrated")}
    show(result, _lines(result), given.json)
