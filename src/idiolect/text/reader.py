"""What every model that embeds a tokeniser's tokens does around its own computation."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from idiolect.definitions import imported
from idiolect.errors import IdiolectError
from idiolect.text.datasets import TextPairs, row_products
from idiolect.text.perturbations import Reader
from idiolect.text.tokens import Tokens, token_ids

ROOM_WITHOUT_POSITIONS = 4  # times `max_tokens`: perturbing a text adds a few tokens at most


class TokenReader:
    """A subclass's `vectors_of` turns texts' tokens into unit vectors."""

    def __init__(self, tokenizer: Any, settings: Mapping[str, Any]) -> None:
        self.tokenizer = tokenizer
        self.max_tokens: int = settings["max_tokens"]
        self.room = ROOM_WITHOUT_POSITIONS * self.max_tokens
        self.view = settings.get("view", "original")
        self.function_words = settings.get("function_words", ())

    def vectors_of(self, tokens: Tokens) -> NDArray[np.float32]:
        raise NotImplementedError

    def tokenise(self, texts: Sequence[str], windows: int | None = 1) -> Tokens:
        """`windows` times `max_tokens` of each text, or all. A perturbation reads the start."""
        if self.view == "original":
            ids = token_ids(texts, self.tokenizer, windows and windows * self.max_tokens)
            return Tokens(ids, self.tokenizer, self.max_tokens)
        reader = Reader(self.tokenizer, self.max_tokens, self.room, self.function_words)
        ids = imported(f"idiolect.text.perturbations.{self.view}")(texts, reader)
        return Tokens(ids, self.tokenizer, self.room)

    def tokenise_whole(self, texts: Sequence[str]) -> Tokens:
        """Each text as one input, past `max_tokens`, as far as the model has room."""
        if self.view != "original":
            return self.tokenise(texts)
        return Tokens(token_ids(texts, self.tokenizer, self.room), self.tokenizer, self.room)

    def embed_tokens(self, tokens: Tokens) -> NDArray[np.float32]:
        if not len(tokens.lengths):
            raise IdiolectError("There are no texts to embed.")
        return self.vectors_of(tokens)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A unit vector from the first `max_tokens` of each text."""
        return self.embed_tokens(self.tokenise(texts))

    def embed_whole(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """The sum of the unit vectors of a text's windows, which together cover all of it."""
        windows, owners = self.tokenise(texts, None).in_windows()
        vectors = self.embed_tokens(windows)
        return np.add.reduceat(vectors, np.searchsorted(owners, range(len(texts))))

    def cosines(self, tokens: Tokens, pairs: NDArray[np.int64]) -> NDArray[np.float32]:
        """A text is embedded once, however many pairs it is in."""
        return row_products(self.embed_tokens(tokens), pairs)

    def score(self, pairs: TextPairs) -> NDArray[np.float32]:
        return self.cosines(self.tokenise(pairs.texts), pairs.rows)
