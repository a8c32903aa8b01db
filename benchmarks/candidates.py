"""`attribute` among 1,000 candidates against 100, on simulated texts."""

import argparse
import time
from random import Random

import idiolect
from measure import apart, zipfian_text


def seconds(candidates: int, each: int, closed: bool) -> float:
    random = Random(0)
    known = {n: [zipfian_text(n, 200, random) for _ in range(each)] for n in range(candidates)}
    asked, start = [zipfian_text(n, 200, random) for n in range(20)], time.process_time()
    idiolect.load("auto").attribute(known, asked, closed=closed)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texts", type=int, default=3, help="of each candidate")
    each = parser.parse_args().texts
    for closed in (False, True):
        (few, _), (many, peak) = (apart(seconds, count, each, closed) for count in (100, 1000))
        print(
            f"{'closed' if closed else 'open'} set, simulated: {few:.1f} and {many:.1f} CPU "
            f"seconds, a ratio of {many / few:.1f}; {peak:.1f} GB"
        )


if __name__ == "__main__":
    main()
