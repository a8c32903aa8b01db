"""Tags, phrase chunks and the stylometric features of Weerasinghe & Greenstadt (2020)."""

import string
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from sys import intern
from typing import Any

import numpy as np
from nltk import RegexpParser, Tree, everygrams
from numpy.typing import NDArray
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import normalize

from idiolect.errors import Unsupported
from idiolect.progress import progress

CHUNKER = RegexpParser(r"""
    NP: {<PDT>?<DT|PRP\$>?<CD|JJ.*>*<NN.*>+(<POS><CD|JJ.*>*<NN.*>+)?}
        {<PRP>}
    VP: {<MD|TO|VB.*><RB.*|TO|VB.*>*<VB.*><RP>?}
        {<MD|VB.*><RP>?}
""")


@dataclass(frozen=True)
class Tagged:
    text: str
    tokens: list[str]
    tags: list[str]
    chunks: list[str]  # NP, VP, or the tag of a token outside both
    expansions: list[str]  # each NP and VP with its tags


@cache
def _tagger() -> Any:
    try:
        import en_core_web_sm  # pip cannot install it along with the package
    except ImportError:
        raise Unsupported("it needs `python -m spacy download en_core_web_sm`") from None
    return en_core_web_sm.load(exclude=["parser", "senter", "ner", "lemmatizer", "attribute_ruler"])


def tag(texts: Sequence[str]) -> Iterator[Tagged]:
    with progress("Tagging", "texts", len(texts)) as counter:
        for document in _tagger().pipe(texts, batch_size=64):
            # Interned, as a probe keeps every text's words and tags.
            words = [(intern(t.text), intern(t.tag_)) for t in document if not t.is_space]
            nodes = CHUNKER.parse(words) if words else []
            yield Tagged(
                document.text,
                [word for word, _ in words],
                [label for _, label in words],
                [node.label() if isinstance(node, Tree) else node[1] for node in nodes],
                [
                    intern(f"{node.label()}[{' '.join(label for _, label in node)}]")
                    for node in nodes
                    if isinstance(node, Tree)
                ],
            )
            counter.update()


MIN_DOCUMENT_SHARE = 0.1
TEXTS_TO_FIT = 20_000  # a sample of this size finds the terms that a tenth of texts have
TEXTS_PER_CHUNK = 2048
STOP_WORDS = sorted(ENGLISH_STOP_WORDS)

_character_grams = CountVectorizer(analyzer="char_wb", ngram_range=(1, 6)).build_analyzer()
TERMS: dict[str, Callable[[Tagged], list[str]]] = {
    "characters": lambda text: _character_grams(text.text),
    "tags": lambda text: list(map(" ".join, everygrams(text.tags, 1, 3))),
    "chunks": lambda text: list(map(" ".join, everygrams(text.chunks, 1, 3))),
    "expansions": lambda text: text.expansions,
}


def surface_features(text: Tagged) -> list[float]:
    characters, tokens = max(len(text.text), 1), max(len(text.tokens), 1)
    words = Counter(token.lower() for token in text.tokens)
    uses, lengths = Counter(words.values()), Counter(map(len, text.tokens))
    return [
        *(text.text.count(mark) / characters for mark in string.punctuation),
        *(words.get(word, 0) / tokens for word in STOP_WORDS),
        uses[1] / max(uses[2], 1) / tokens,
        len(text.text),
        len(text.tokens),
        sum(map(len, text.tokens)) / tokens,
        *(lengths[length] / tokens for length in range(1, 11)),
    ]


@dataclass
class Stylometry:
    """What was fitted on training texts, as plain values that JSON can hold."""

    idf: dict[str, dict[str, float]]  # by kind of term, then by term
    deviations: list[float]

    @classmethod
    def fit(cls, texts: Sequence[Tagged]) -> "Stylometry":
        idf = {}
        for kind, terms in TERMS.items():
            try:
                fitted = TfidfVectorizer(analyzer=terms, min_df=MIN_DOCUMENT_SHARE).fit(texts)
            except ValueError:  # no term of this kind is common enough
                continue
            idf[kind] = dict(zip(fitted.get_feature_names_out(), fitted.idf_.tolist(), strict=True))
        deviations = cls(idf, [1]).vectors(texts, len(texts)).std(axis=0, dtype=np.float64)
        return cls(idf, np.where(deviations > 0, deviations, 1).tolist())

    def _chunk(self, texts: Sequence[Tagged]) -> NDArray[np.float32]:
        blocks = [np.array([surface_features(text) for text in texts])]
        for kind, idf in self.idf.items():
            counts = CountVectorizer(analyzer=TERMS[kind], vocabulary=list(idf)).transform(texts)
            blocks.append(normalize(counts.toarray() * list(idf.values()), norm="l1"))
        return np.asarray(np.hstack(blocks) / self.deviations, np.float32)

    def vectors(self, texts: Iterable[Tagged], count: int) -> NDArray[np.float32]:
        """Takes `count` texts as a stream, since tagged texts outweigh their vectors."""
        stream, vectors = iter(texts), np.empty((0, 0), np.float32)
        for start in range(0, count, TEXTS_PER_CHUNK):
            chunk = self._chunk(list(islice(stream, TEXTS_PER_CHUNK)))
            if not start:
                vectors = np.empty((count, chunk.shape[1]), np.float32)
            vectors[start : start + len(chunk)] = chunk
        return vectors
