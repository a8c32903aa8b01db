"""`idiolect run`: the installed workflow, in the current directory."""

import logging
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import yaml

from idiolect.cli.inputs import opened
from idiolect.cli.output import printable, show
from idiolect.cli.preparing import prepare
from idiolect.cli.suiting import Suited, skip_unsupported, suit_to_machine, suited_to_data, surveyed
from idiolect.errors import IdiolectError
from idiolect.report.tidy import read_table
from idiolect.study import machine
from idiolect.study.installation import CONFIG, WORKFLOW, planned
from idiolect.study.layers import merge, read_yaml

log = logging.getLogger(__name__)

CLUSTER = "slurm-gpu"
WITHOUT_A_CORPUS = ("command", "snakemake", "configfile", "json", "show_names")
HEADING = "# Made by `idiolect run --corpus`. To change it, copy it and pass it as --configfile.\n"


def _suited_study(given: Namespace, gpu: bool) -> Suited:
    with opened(given.corpus, given) as own:
        found = surveyed(own)
        study = suited_to_data(own, found, given)
        skip_unsupported(study, found)
        suit_to_machine(study, found, gpu)
        for file in given.configfile:
            study.config = merge(study.config, read_yaml(file))
        if not any(word.startswith(("--config", "-C")) for word in given.snakemake):
            prepare(own, planned(study.config))  # so that too little data is one message, at once
    study.set(show_names=given.show_names or study.config.get("show_names", False))
    return study


def _own_profile(word: str) -> str:
    """Snakemake looks for a profile in the current directory, where an installed one is not."""
    if word in (CLUSTER, f"--profile={CLUSTER}") and not Path(CLUSTER).exists():
        return word.replace(CLUSTER, str(WORKFLOW / "profiles" / CLUSTER))
    return word


def _not_run(folder: Path) -> Iterator[tuple[str, str]]:
    for path in sorted(folder.glob("tables/*.md")):
        notes = read_table(path.with_suffix(".csv"))["note"]
        if reasons := dict.fromkeys(notes.str.extract("not run: (.*)")[0].dropna()):
            yield f"rows of {path.stem}", "; ".join(reasons)


def _finished_study(since: float) -> Path | None:
    logs = [path for path in Path().glob("results/*/logs/*/*.log") if path.stat().st_mtime >= since]
    return logs[0].parents[2] if logs else None


def execute(given: Namespace) -> None:
    files, skipped, folder = given.configfile, {}, None
    words = [*map(_own_profile, given.snakemake)]
    if given.corpus:
        study = _suited_study(given, machine.has_gpu() or any(CLUSTER in word for word in words))
        folder, skipped = Path("results", study.config["study"]), study.skipped
        folder.mkdir(parents=True, exist_ok=True)
        files = [folder / "study.yaml"]
        written = yaml.safe_dump(study.config, allow_unicode=True, sort_keys=False)
        files[0].write_text(HEADING + written, "utf-8")
        for remark in [*study.chosen, f"all settings are in {files[0]}"]:
            log.info("Note: %s", remark)
        for name, reason in skipped.items():
            log.info(printable(f"Skipping {name}: {reason}"))
    elif unused := [
        k for k, v in vars(given).items() if v is not None and k not in WITHOUT_A_CORPUS
    ]:
        raise IdiolectError(f"--{unused[0].replace('_', '-')} needs --corpus.")
    elif given.show_names:
        files = [*files, CONFIG / "presets" / "names.yaml"]

    options = ["--cores", "all", *(["--configfile", *map(str, files)] if files else [])]
    # The user's own flags come last, and so win; --snakefile ends the list before it.
    command = ["-m", "snakemake", *options, "--snakefile", str(WORKFLOW / "Snakefile"), *words]
    started, dry = time.time(), {"-n", "--dry-run", "--dryrun"} & set(words)
    done = subprocess.run([sys.executable, *command], stdout=2 if given.json else None, check=False)
    if done.returncode:
        sys.exit(done.returncode)
    folder = folder or _finished_study(started)
    skipped |= {} if dry or not folder else dict(_not_run(folder))
    lines = [f"Skipped {name}: {reason}" for name, reason in skipped.items()]
    lines += [f"The report, tables and figures are in {folder}"] if folder and not dry else []
    show({"results": folder and str(folder), "skipped": skipped}, lines, given.json)
