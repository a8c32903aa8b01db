"""`idiolect train`: one model, by the workflow's steps, into a folder that may hold other files."""

import logging
import os
import shutil
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from idiolect import machine
from idiolect.cli.automatic import Suited, prepare, suited_to_data, surveyed
from idiolect.cli.output import show
from idiolect.config.checks import one_of
from idiolect.definitions import source_of
from idiolect.errors import IdiolectError
from idiolect.evaluation.metrics import Run, score_row
from idiolect.evaluation.rows import Row
from idiolect.evaluation.trials import calibrate
from idiolect.files import is_writable, keep_permissions
from idiolect.methods.base import METHODS, Hardware
from idiolect.methods.folder import CARD, DESCRIPTION, has_card, model_files, read_description
from idiolect.methods.planning import Model
from idiolect.workflow.digests import package_digest
from idiolect.workflow.downloads.encoders import fetch_encoder
from idiolect.workflow.installation import planned, read_preset
from idiolect.workflow.opening import opened
from idiolect.workflow.pipeline import Task, score_pairs, train_model
from idiolect.workflow.plan import Study

log = logging.getLogger(__name__)

WORK = ".idiolect-training"  # inside the folder, which may be a file system of its own


def require_free(output: Path, force: bool) -> None:
    if output.is_file():
        raise IdiolectError(f"{output} exists and is not a model. Choose another folder.")
    if any(path.name != "lost+found" for path in output.glob("[!.]*")):
        if not model_files(output) and not has_card(output):
            raise IdiolectError(f"{output} exists and is not a model. Choose another folder.")
        if not force:
            raise IdiolectError(f"{output} holds a model already. Add --force to replace it.")


@contextmanager
def working_in(output: Path) -> Iterator[Path]:
    """A folder to train in. Its `checkpoints` outlast a failure, so that the next try resumes."""
    work, existed = output / WORK, output.exists()
    work.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(work / "lock").acquire(blocking=False)
    except Timeout:
        raise IdiolectError(f"Another training is writing to {output}.") from None
    try:
        with lock:
            shutil.rmtree(work / "scratch", ignore_errors=True)
            (work / "scratch").mkdir()
            yield work
    finally:
        shutil.rmtree(work / "scratch", ignore_errors=True)
        (work / "lock").unlink(missing_ok=True)
        with suppress(OSError):  # something is left in them
            work.rmdir()
            if not existed:
                output.rmdir()


def install(new: Path, output: Path) -> None:
    """Only renames within one file system are left to do, so a full disk loses neither model."""
    old, names = model_files(output), model_files(new)
    if not old and has_card(output):  # its model.json is damaged, and cannot list its files
        old = names
    whole = output / WORK / "new-model"
    shutil.rmtree(whole, ignore_errors=True)
    new.rename(whole)  # out of the scratch folder, so that it outlasts a failure below
    if taken := sorted(name for name in names - old if (output / name).exists()):
        raise IdiolectError(
            f"The new model would overwrite {output / taken[0]}, which is not the old model's. "
            f"Nothing was replaced; the new model is in {whole}."
        )
    for name in [*sorted(names - {DESCRIPTION, CARD}), CARD, DESCRIPTION]:
        (output / name).parent.mkdir(exist_ok=True)
        keep_permissions(output / name, whole / name)
        (whole / name).replace(output / name)
    for name in old - names:
        (output / name).unlink()
    shutil.rmtree(whole)


def _study(suited: Suited, given: Namespace, gpu: bool) -> Study:
    name, listed = (
        given.model,
        [row.run for _, row in planned(suited.config).score_rows("verification")],
    )
    if name not in listed:
        if not source_of(name):
            one_of(name, {*listed, *METHODS.built_in()}, "--model")
        suited.set(models={name: {"recipe": name}})
    if encoder := suited.config.get("recipes", {}).get("siamese", {}).get("encoder"):
        suited.set(models={"sbert": {"encoder": encoder}})  # it overrides its recipe's encoder
    suited.set(models={name: {"layout": "ignored"} | dict(given.set)})
    if not planned(suited.config).models[name].method.full_size_on_cpu:
        why = "there is no GPU, so the model is made smaller and training cut short (see --set)"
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
    with opened(given.corpus, vars(given)) as source, working_in(output) as work:
        scratch = work / "scratch"
        suited = suited_to_data(source, surveyed(source), given)
        study = _study(suited, given, gpu)
        for remark in suited.chosen:
            log.info("Note: %s", remark)
        corpus, splits, pairs = prepare(source, study)
        model, trained, whole = study.models[given.model], scratch / "trained", scratch / "whole"
        plan = study.corpora[source.name].plan
        task = Task(
            corpus,
            pairs,
            _pretrained(model, study, scratch),
            trained,
            work / "checkpoints",
            plan.seed("train", model.seeded_as),
            hardware,
            code=package_digest(),
        )
        train_model(task, model.recipe, model.settings)
        if reason := read_description(trained).facts.get("unsupported"):
            raise IdiolectError(f"{given.model} cannot be trained: {reason}.")
        log.info("Testing and calibrating")
        score_pairs(trained, corpus, pairs, hardware).to_parquet(scores := scratch / "scores")
        run = Run(source.name, {"model": given.model}, "score", trained, scores, plan.seed_name)
        row = score_row([run], study.verification["bootstrap_samples"], study.seed, fact="encoder")
        authors = plan.settings["calibration"]["max_authors"]
        calibrate(trained, corpus, splits, whole, authors, plan.seed("calibration"), hardware)
        install(whole, output)
    facts = read_description(output).facts
    result = row | {"folder": str(given.output), "dropped": source.dropped}
    result |= {name: facts.get(name) for name in ("calibration", "uncalibrated")}
    show(result, _lines(result), given.json)
