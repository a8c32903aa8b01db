"""Seeds come from the study's seed and a name, never from the order of jobs."""

from idiolect.files import digest_of


def derive_seed(seed: int, *names: str | int) -> int:
    return int(digest_of([seed, *names]), 16) >> 1  # 63 bits: every generator takes that
