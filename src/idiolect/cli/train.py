"""`idiolect train`: one model from start to finish, without Snakemake."""

import logging
import os
import shutil
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from idiolect.analysis.rows import Row
from idiolect.analysis.verification import Run, score_rows
from idiolect.cli.inputs import opened
from idiolect.cli.output import show
from idiolect.cli.preparing import prepare
from idiolect.cli.suiting import Suited, suited_to_data, surveyed
from idiolect.errors import IdiolectError
from idiolect.evidence.calibrating import calibrate
from idiolect.models.folder import DESCRIPTION, read_description
from idiolect.models.hardware import Hardware
from idiolect.models.scoring import score_pairs
from idiolect.retrieval.encoders import fetch_encoder
from idiolect.seeds import derive_seed
from idiolect.study import machine
from idiolect.study.checks import one_of
from idiolect.study.code import package_digest
from idiolect.study.installation import planned, read_preset
from idiolect.study.models import Model
from idiolect.study.plan import Study
from idiolect.training.recipes import train_model
from idiolect.training.task import Task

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
    suited.set(models={name: _settings(given.set)})
    if name not in QUICK:
        why = "there is no GPU, so the model is shrunken and training cut short (see --set)"
        suited.set(None if gpu else why, **read_preset("gpu" if gpu else "train-cpu"))
    return planned(suited.config)


def _pretrained(model: Model, study: Study) -> list[Path]:
    """From a study's resources/ if it is there, and otherwise kept in the user's cache."""
    if not (source := model.encoder):
        return []
    if not (path := Path(source.path)).exists():
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        path = cache / "idiolect" / "encoders" / source.key
        fetch_encoder(source.name, source.revision, path, study.retrieval, source.with_weights)
    return [path]


def _require_free(output: Path, force: bool) -> None:
    if output.is_file() or (output.is_dir() and any(output.iterdir())):
        if not (output / DESCRIPTION).exists():
            raise IdiolectError(f"{output} exists and is not a model. Choose another folder.")
        if not force:
            raise IdiolectError(f"{output} holds a model already. Add --force to replace it.")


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
    _require_free(output, given.force)
    output.parent.mkdir(parents=True, exist_ok=True)
    hardware = Hardware(machine.cores(), gpu, require_gpu=False, compile=False)
    with opened(given.corpus, given) as own, TemporaryDirectory(dir=output.parent) as scratch:
        suited = suited_to_data(own, surveyed(own), given)
        study = _study(suited, given, gpu)
        for remark in suited.chosen:
            log.info("Note: %s", remark)
        corpus, splits, pairs = prepare(own, study)
        model, trained, whole = study.models[given.model], Path(scratch, "a"), Path(scratch, "b")
        task = Task(
            corpus,
            pairs,
            _pretrained(model, study),
            trained,
            output.with_name(f"{output.name}.checkpoints"),
            derive_seed(study.seed, "train", own.name, model.seeded_as),
            hardware,
            code=package_digest(),
        )
        train_model(task, model.recipe, model.settings)
        if reason := read_description(trained).facts.get("unsupported"):
            raise IdiolectError(f"{given.model} cannot be trained: {reason}.")
        log.info("Testing and calibrating")
        score_pairs(trained, corpus, pairs, hardware).to_parquet(scores := Path(scratch, "scores"))
        run = Run(own.name, {"model": given.model}, "score", trained, scores)
        (row,) = score_rows(
            "verification", [run], study.verification["bootstrap_samples"], study.seed
        )
        authors = study.corpora[own.name].calibration["max_authors"]
        seed = derive_seed(study.seed, "calibration", own.name)
        calibrate(trained, corpus, splits, whole, authors, seed, hardware)
        shutil.rmtree(output, ignore_errors=True)
        whole.rename(output)
    facts = read_description(output).facts
    result = row | {"folder": str(given.output), "dropped": own.dropped}
    result |= {name: facts.get(name) for name in ("calibration", "uncalibrated")}
    show(result, _lines(result), given.json)
