"""`idiolect run`: the installed workflow, in the current directory."""

import logging
import os
import re
import time
from argparse import Namespace
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from idiolect import machine
from idiolect.cli.automatic import (
    Suited,
    prepare,
    skip_unsupported,
    suit_to_machine,
    suited_to_data,
    surveyed,
)
from idiolect.cli.duration import expected_seconds
from idiolect.cli.output import show
from idiolect.cli.probing import impossible_probes
from idiolect.cli.stages import in_minutes
from idiolect.cli.watch import closing_lines, flags_of, only_looks, watch
from idiolect.config.layers import merge, read_yaml
from idiolect.errors import IdiolectError, printable
from idiolect.files import atomically, is_writable
from idiolect.report.tables import read_table
from idiolect.workflow.installation import CONFIG, WORKFLOW, planned
from idiolect.workflow.opening import opened

log = logging.getLogger(__name__)

CLUSTER = "slurm-gpu"
WITHOUT_A_CORPUS = ("command", "snakemake", "configfile", "json", "show_names")
HEADING = "# Made by `idiolect run --corpus`. To change it, copy it and pass it as --configfile.\n"


def _claim_results(study: Suited, results: Path) -> None:
    """The first corpus of a stem has results/<stem>, the next results/<stem>-2, and so on."""
    stem = study.config["study"]
    corpus = study.config["corpora"][stem]
    taken = {folder.name for folder in results.glob("*") if any(folder.glob("*"))}
    for name in sorted(name for name in taken if re.fullmatch(rf"{re.escape(stem)}(-\d+)?", name)):
        earlier = results / name / "study.yaml"
        entry = read_yaml(earlier).get("corpora", {}).get(stem, {}) if earlier.exists() else {}
        if entry.get("source") == corpus["source"]:
            # A study that has run keeps its seeds, whichever name they came from.
            study.set(study=name, corpora={stem: {"seed_name": entry.get("seed_name")}})
            return
    free = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    study.set(study=next(name for name in free if name not in taken))


def _suited_study(given: Namespace, gpu: bool, directory: Path) -> Suited:
    if directory != Path() and given.encoder and Path(given.encoder).is_dir():
        given.encoder = str(Path(given.encoder).resolve())
    with opened(given.corpus, vars(given)) as source:
        found = surveyed(source)
        study = suited_to_data(source, found, given)
        _claim_results(study, directory / "results")
        skip_unsupported(study, found)
        suit_to_machine(study, found, gpu)
        offered = {*study.config["probed"]["attributes"], "domain"}  # no one has asked for these
        offered |= set() if given.price_column else {"ses"}
        for file in given.configfile:
            study.config = merge(study.config, read_yaml(file))
        # A setting that only Snakemake reads may be the one that makes the study valid.
        if not any(word.startswith(("--config", "-C")) for word in given.snakemake):
            plan = planned(study.config)
            texts, splits, _ = prepare(source, plan)  # so that too little data is said at once
            for name, reason in impossible_probes(plan.corpora[source.name], texts, splits):
                if name not in offered:
                    raise IdiolectError(f"'{name}' cannot be probed: {reason}.")
                study.skipped[f"probing {name}"] = reason
            study.left_out = plan.skipped(source.name)
            study.seconds = expected_seconds(plan, found, machine.cores(), gpu)
    study.set(show_names=given.show_names or study.config.get("show_names", False))
    return study


def _write_study(study: Suited, path: Path) -> None:
    with atomically(path) as partial:
        written = yaml.safe_dump(study.config, allow_unicode=True, sort_keys=False)
        partial.write_text(HEADING + written, "utf-8")


def _bundled_profile(word: str) -> str:
    """Snakemake looks for a profile in the current directory, where an installed one is not."""
    if word in (CLUSTER, f"--profile={CLUSTER}") and not Path(CLUSTER).exists():
        return word.replace(CLUSTER, str(WORKFLOW / "profiles" / CLUSTER))
    return word


def _not_run(folder: Path) -> Iterator[tuple[str, str]]:
    for path in sorted(folder.glob("tables/*.md")):
        notes = read_table(path.with_suffix(".csv"))["note"]
        if reasons := dict.fromkeys(notes.str.extract("not run: (.*)")[0].dropna()):
            yield f"rows of {path.stem}", "; ".join(reasons)


def _finished_study(directory: Path, since: float) -> Path | None:
    logs = [log for log in directory.glob("results/*/logs/*/*.log") if log.stat().st_mtime >= since]
    return logs[0].parents[2] if logs else None


def _call_snakemake(
    files: list[Path], words: list[str], directory: Path, expected: dict[str, float], quiet: bool
) -> Path | None:
    on_cluster = any(CLUSTER in word for word in words)
    options = ["--cores", "all" if on_cluster else str(machine.cores())]
    options += ["--configfile", *map(str, files)] if files else []
    # The user's own flags come last, and so win; --snakefile ends the list before it.
    options += ["--snakefile", str(WORKFLOW / "Snakefile"), *words]
    environment = dict(os.environ)
    if not is_writable(machine.cache() / "snakemake"):
        environment["XDG_CACHE_HOME"] = str(directory.absolute() / ".snakemake" / "cache")
    return watch(options, environment, expected, keep_stdout_clear=quiet)


def _run(given: Namespace, scratch: Path) -> None:
    files, skipped, folder = given.configfile, {}, None
    words = [*map(_bundled_profile, given.snakemake)]
    flags, expected = flags_of(words), {}
    directory, dry = Path(flags.directory or ""), only_looks(flags)
    if given.corpus:
        gpu = machine.has_gpu() or any(CLUSTER in word for word in words)
        study = _suited_study(given, gpu, directory)
        study.set(**dict(pair.split("=", 1) for pair in flags.config or [] if pair[:6] == "study="))
        folder, skipped = directory / "results" / study.config["study"], study.skipped
        files = [(scratch if dry else folder) / "study.yaml"]
        _write_study(study, files[0])
        for remark in [*study.chosen, *([] if dry else [f"all settings are in {files[0]}"])]:
            log.info("Note: %s", remark)
        for reason in dict.fromkeys(skipped.values()):
            names = ", ".join(name for name in skipped if skipped[name] == reason)
            log.info(printable(f"Skipping {names}: {reason}"))
        skipped = study.left_out | skipped
        if study.seconds and not any(folder.glob("models/*")):  # or some work is done already
            expected = study.seconds
            length = in_minutes(sum(expected.values()))
            log.info("The study should take %s, as a rough guess.", length)
    elif unused := [
        k for k, v in vars(given).items() if v is not None and k not in WITHOUT_A_CORPUS
    ]:
        raise IdiolectError(f"--{unused[0].replace('_', '-')} needs --corpus.")
    elif given.show_names:
        files = [*files, CONFIG / "presets" / "names.yaml"]

    started = time.time()
    watched = _call_snakemake(files, words, directory, expected, quiet=given.json)
    folder = folder or watched or _finished_study(directory, started)
    skipped |= {} if dry or not folder else dict(_not_run(folder))
    lines = closing_lines(folder) if folder and not dry else []
    show({"results": folder and str(folder), "skipped": skipped}, lines, given.json)


def execute(given: Namespace) -> None:
    with TemporaryDirectory(prefix="idiolect-") as scratch:
        _run(given, Path(scratch))
