"""`link` on many simulated accounts, against tokenising them and one product of their vectors."""

import argparse
import time
from collections.abc import Callable
from random import Random

import numpy as np

import idiolect
from idiolect.forensic.spaces import KINDS, Spaces, counted
from measure import apart, zipfian_text


def cpu_seconds(function: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def accounts(count: int) -> dict[str, list[str]]:
    """A fifth are second accounts."""
    random = Random(0)
    writers = (n % (count * 4 // 5) for n in range(count))
    return {str(n): [zipfian_text(w, 80, random) for _ in range(3)] for n, w in enumerate(writers)}


def linking(count: int) -> float:
    return cpu_seconds(idiolect.load("auto").link, accounts(count))


def floor(count: int) -> tuple[float, float]:
    sides = [*accounts(count).values()]
    texts = [text for side in sides for text in side]
    width = np.hstack(
        Spaces(idiolect.load("auto").method, sides[:99], count).vectors(sides[:1])
    ).size
    vectors, starts = np.ones((count, width), np.float32), range(0, len(texts), 1000)
    tokenising = cpu_seconds(
        lambda: [counted(k, texts[n : n + 1000]).nnz for k in KINDS.values() for n in starts]
    )
    product = cpu_seconds(
        lambda: [(vectors[n : n + 1000] @ vectors.T).size for n in range(0, count, 1000)]
    )
    return tokenising, product


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--accounts", type=int, default=50_000)
    count = parser.parse_args().accounts
    (ours, peak), ((tokenising, product), _) = apart(linking, count), apart(floor, count)
    print(
        f"{count:,} simulated accounts of three texts\n"
        f"tokenising {tokenising:.0f} s, and one product {product:.0f} s\n"
        f"link: {ours:.0f} s of CPU, {ours / (tokenising + product):.2f} times that; {peak:.1f} GB"
    )


if __name__ == "__main__":
    main()
