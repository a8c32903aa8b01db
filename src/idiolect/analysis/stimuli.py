"""The texts of an analogy probe: each as written, and shifted by one or two degrees."""

from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random
from typing import Any

from idiolect.errors import Unsupported
from idiolect.text.shifts import Shift
from idiolect.text.tokens import token_ids, truncate

TEXTS_PER_ROUND = 256
RANDOM_SHARE = 0.1
Stimulus = tuple[list[int], ...]  # the token ids at each degree, the original first


class Stimuli:
    def __init__(self, texts: Sequence[str], tokenizer: Any, max_tokens: int, seed: int) -> None:
        self.texts = Random(seed).sample(texts, len(texts))
        self.tokenizer, self.max_tokens, self.seed = tokenizer, max_tokens, seed

    def _ids(self, texts: Sequence[str]) -> list[list[int]]:
        return list(token_ids(texts, self.tokenizer, self.max_tokens))

    def _rewritten(self, shift: Shift, markers: int, degrees: int) -> Iterator[list[str]]:
        candidates = (text for text in self.texts if len(shift.markers(text)) >= markers)
        while texts := list(islice(candidates, TEXTS_PER_ROUND)):
            windows = truncate(texts, self.tokenizer, self.max_tokens)
            for text, window in zip(texts, windows, strict=True):
                found = shift.markers(text, len(window))
                if len(found) >= markers:
                    counts = (len(found) * step // degrees for step in range(1, degrees + 1))
                    shifted = [shift.apply(window, found[:count]) for count in counts]
                    if window not in shifted:
                        yield [window, *shifted]

    def shifted(
        self, shift: Shift, wanted: int, fewest: int, markers: int = 1, degrees: int = 1
    ) -> list[Stimulus]:
        """Up to `wanted` texts in which the model sees every degree of the shift."""
        stimuli, changed = [], 0
        for versions in self._rewritten(shift, markers, degrees):
            changed += 1
            ids = self._ids(versions)
            if len(set(map(tuple, ids))) == len(ids):
                stimuli.append(tuple(ids))
            if len(stimuli) == wanted or (changed >= TEXTS_PER_ROUND and not stimuli):
                break
        if changed and not stimuli:
            raise Unsupported("undefined, as the model's tokeniser does not see this shift")
        if len(stimuli) < fewest:
            having = f"have {markers} markers" if markers > 1 else "change"
            raise Unsupported(f"{len(stimuli)} texts {having} in the window, of {fewest} needed")
        return stimuli

    def random(self, wanted: int, fewest: int, degrees: int = 1) -> list[Stimulus]:
        """The baseline: a tenth of the tokens, by degrees, become others drawn from the texts."""
        random, originals = Random(self.seed), self._ids(self.texts[:wanted])
        pool, stimuli = [id_ for ids in originals for id_ in ids], []
        for ids in originals:
            count = max(degrees, round(RANDOM_SHARE * len(ids)))
            if count > len(ids) or len(set(ids)) < 2:
                continue
            places, versions = random.sample(range(len(ids)), count), [ids]
            for step in range(degrees):
                versions.append(version := versions[-1].copy())
                for place in places[count * step // degrees : count * (step + 1) // degrees]:
                    while version[place] == ids[place]:
                        version[place] = random.choice(pool)
            stimuli.append(tuple(versions))
        if len(stimuli) < fewest:
            raise Unsupported(f"there are {len(stimuli)} texts, of {fewest} needed")
        return stimuli
