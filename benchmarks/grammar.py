"""LambdaG: ours against the `lambdag` package, on the same masked sentences of PAN's problems."""

import argparse
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from idiolect.evaluation.problems import read_folder_problems
from idiolect.methods.lambdag import METHOD, ReferenceGrammar
from idiolect.text.kneser_ney import END, Stream
from idiolect.text.samples import Samples
from measure import require, timed

Case = tuple[Stream, Stream]  # the known text and the questioned one


def sentences(stream: Stream) -> list[tuple[str, ...]]:
    parts = np.split(stream, np.flatnonzero(stream == END) + 1)
    return [tuple(map(str, part[:-1])) for part in parts if len(part) > 1]


def theirs(reference: list[Stream], cases: list[Case]) -> tuple[list[float], float]:
    from lambdag import LambdaGMethod

    order, references = METHOD.defaults["order"], METHOD.defaults["references"]
    method = LambdaGMethod("tokens", order, "kneser_ney", False, True, references, random_seed=0)
    others, split = sentences(np.concatenate(reference)), [[*map(sentences, c)] for c in cases]
    # Its public functions would cut the texts into tokens and sentences in their own way.
    return timed(lambda: [method._lambdag_score(*case, others) for case in split])


def ours(reference: list[Stream], cases: list[Case]) -> np.ndarray:
    streams = [stream for case in cases for stream in case]
    trials = np.arange(len(streams)).reshape(-1, 2)
    return ReferenceGrammar(reference, METHOD.defaults).log_ratios(streams, trials)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", type=Path, help="a set of PAN 2014, with `train` and `test`")
    folder = parser.parse_args().problems
    if not find_spec("lambdag"):
        sys.exit("The baseline is missing: pip install lambdag==0.2.0")
    train, test = (list(read_folder_problems(folder / part)) for part in ("train", "test"))
    samples = Samples([*dict.fromkeys(text for _, a, b, _ in train for text in (*a, *b))])
    cases = [(samples.stream("\n".join(a)), samples.stream("\n".join(b))) for _, a, b, _ in test]
    found, fast = timed(ours, samples.streams, cases)
    expected, slow = theirs(samples.streams, cases)
    correlation = np.corrcoef(found, expected)[0, 1]
    require(correlation > 0.9, f"the ratios (correlation {correlation:.3f})")
    same = [answer for *_, answer in test]
    print(
        f"{len(cases)} problems of {folder.name}, one core each\n"
        f"lambdag: AUC {roc_auc_score(same, expected):.3f} in {slow:.1f} s\n"
        f"ours: AUC {roc_auc_score(same, found):.3f} in {fast:.1f} s\n"
        f"ratio: {slow / fast:.1f}; correlation of the log ratios: {correlation:.3f}"
    )


if __name__ == "__main__":
    main()
