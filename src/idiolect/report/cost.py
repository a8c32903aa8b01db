"""The GPU time of the `paper` study, projected from the speed of the trainings in `preflight`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from idiolect.corpus.words import WORD_OR_MARK
from idiolect.files import read_json
from idiolect.frames import read_frame
from idiolect.methods.folder import read_description

SCORING_SHARE = 1 / 3  # of a training pair's time: a forward pass and no backward one


def hours(training: Mapping[str, Any], pairs_a_second: float) -> float:
    """Every epoch with its development pairs, and then the scoring."""
    scored = (training["epochs"] + 1) * training["dev"] + training["test"]
    pairs = training["epochs"] * training["train"] + SCORING_SHARE * scored
    return float(pairs / pairs_a_second / 3600)


def project_cost(
    measured: Sequence[tuple[Path, Path, Path]], trainings: Sequence[Mapping[str, Any]]
) -> str:
    """`measured` has each training's model folder, job record and corpus."""
    lines, per_token = ["Measured on simulated texts:"], dict[str, float]()
    for folder, record, corpus in measured:
        model, job = read_description(folder), read_json(record)
        if not (speed := job.get("training_pairs_a_second")):
            continue
        lengths = read_frame(corpus, columns=["text"])["text"].map(WORD_OR_MARK.findall)
        tokens = lengths.map(len).clip(upper=model.settings["max_tokens"]).mean()
        processes = job.get("processes", 1)
        per_token.setdefault(model.recipe, speed * tokens / processes)
        shrunken = model.facts.get("shrunken")
        how = [job["computed"], processes > 1 and f"{processes} processes", job.get("layers")]
        lines.append(
            f"  {folder.name}: {speed:,.1f} pairs a second, at {tokens:.0f} words and marks a text "
            f"({'; '.join(filter(None, [*how, shrunken and f'shrunken: {shrunken}']))})"
        )
    projected = {
        training["name"]: hours(training, per_token[training["recipe"]] / training["max_tokens"])
        for training in trainings
        if training["recipe"] in per_token
    }
    if projected:
        longest = max(projected, key=projected.__getitem__)
        lines += [
            f"At that speed, the paper study's {len(projected)} networks take "
            f"{sum(projected.values()):,.1f} hours of one such device to train and score, with "
            "texts of full length and no early stop.",
            f"The longest, {longest}, takes {projected[longest]:,.1f} hours.",
            "Embeddings, probes and the jobs that use no GPU come on top.",
        ]
    if unmeasured := sorted({training["recipe"] for training in trainings} - set(per_token)):
        lines.append(f"Not measured, and so left out: {', '.join(unmeasured)}.")
    return "\n".join(lines)
