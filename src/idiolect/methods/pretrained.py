"""A control: a sentence-transformers model as it was published, with nothing learnt from pairs."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
from tokenizers import normalizers
from torch import Tensor

from idiolect.config.schema import Positive, Text
from idiolect.errors import IdiolectError
from idiolect.files import read_json, write_json
from idiolect.methods.base import NETWORK, Fitted, Hardware, Method
from idiolect.nn.device import Device, choose_device
from idiolect.nn.embedders import TextEncoder
from idiolect.nn.pretrained import load_architecture, load_pretrained, origin_of
from idiolect.nn.sentence_folder import Reading, read_sentence_model
from idiolect.nn.sentence_layers import Layer, SentenceHead
from idiolect.nn.settings import Perturbation, Precision
from idiolect.nn.weights import load_weights
from idiolect.text.datasets import TrainingData
from idiolect.text.tokens import Batch, Tokens, special_tokens, token_ids

PIPELINE = "pipeline.json"
OPENINGS = ("", "a", "A", "1", ".", " ", "\n")  # the kinds of character that may follow a prompt


class Settings(TypedDict):
    encoder: Text
    revision: Text | None
    max_tokens: Positive
    precision: Precision
    view: Perturbation


METHOD = Method(Settings, needs=NETWORK, embeds=True)


def _fixed_tokens(prompt: str, tokenizer: Any) -> list[int]:
    """The prompt's tokens, less any at its end that would merge with a text's first."""
    joined = tokenizer([prompt + opening for opening in OPENINGS], add_special_tokens=False)
    fixed = []
    for ids in zip(*joined["input_ids"], strict=False):
        if len(set(ids)) > 1:
            break
        fixed.append(ids[0])
    return fixed


class SentenceEncoder(TextEncoder):
    """The prompt goes before every window of a text, and does not count towards `max_tokens`."""

    def __init__(
        self,
        transformer: Any,
        tokenizer: Any,
        reading: Reading,
        head: Sequence[Layer],
        settings: Mapping[str, Any],
        device: Device,
    ) -> None:
        tokenizer.model_max_length = reading["max_seq_length"] or tokenizer.model_max_length
        if reading["do_lower_case"]:
            backend = tokenizer.backend_tokenizer
            steps = [normalizers.Lowercase(), backend.normalizer]
            backend.normalizer = normalizers.Sequence([step for step in steps if step is not None])
        prompt, (before, after) = reading["prompt"], special_tokens(tokenizer)
        prompt_length = len(tokenizer(prompt)["input_ids"]) - bool(after) if prompt else 0
        super().__init__(
            transformer, tokenizer, SentenceHead(head, prompt_length), settings, device
        )
        self.reading, self.head = reading, list(head)
        self.prompt_ids, self.prompt_start = _fixed_tokens(prompt, tokenizer), len(before)
        self.room -= len(self.prompt_ids)
        if self.room < 1:
            raise IdiolectError("The model's `max_seq_length` leaves no room for a text.")
        self.max_tokens = min(self.max_tokens, self.room)

    def _after_prompt(self, texts: Sequence[str], limit: int | None, window: int) -> Tokens:
        prompted, skipped = [self.reading["prompt"] + text for text in texts], len(self.prompt_ids)
        found = token_ids(prompted, self.tokenizer, limit and skipped + limit)
        return Tokens((ids[skipped:] for ids in found), self.tokenizer, window)

    def tokenise(self, texts: Sequence[str], windows: int | None = 1) -> Tokens:
        if self.view != "original":
            return super().tokenise(texts, windows)
        return self._after_prompt(texts, windows and windows * self.max_tokens, self.max_tokens)

    def tokenise_whole(self, texts: Sequence[str]) -> Tokens:
        if self.view != "original":
            return super().tokenise_whole(texts)
        return self._after_prompt(texts, self.room, self.room)

    def states(self, batch: Batch) -> tuple[Tensor, Tensor]:
        start, prompts = self.prompt_start, np.tile(self.prompt_ids, (len(batch.ids), 1))
        ids = np.hstack([batch.ids[:, :start], prompts.astype(np.int64), batch.ids[:, start:]])
        return super().states(Batch(ids, batch.lengths + len(self.prompt_ids)))

    def save(self, folder: Path) -> None:
        super().save(folder)
        write_json(folder / PIPELINE, {"reading": self.reading, "head": self.head})


def fit(data: TrainingData, settings: Settings, hardware: Hardware) -> Fitted:
    device = choose_device(hardware, settings["precision"])
    published = read_sentence_model(data.encoder())
    base = load_pretrained(published.transformer, {"layers": None, "max_tokens": 1})
    encoder = SentenceEncoder(
        base.transformer, base.tokenizer, published.reading, published.head, settings, device
    )
    encoder.pooling.load_state_dict(published.weights)
    facts = base.facts | origin_of(data.encoder())
    facts["control"] = f"{facts['encoder']} as published"
    if encoder.max_tokens < settings["max_tokens"]:
        facts["control"] += f", with room for only {encoder.max_tokens} tokens"
    summary = "A pair scores the cosine of a published sentence encoder's vectors."
    return Fitted(encoder, summary, facts)


def load(folder: Path, settings: Settings, hardware: Hardware) -> SentenceEncoder:
    device, stored = choose_device(hardware, settings["precision"]), read_json(folder / PIPELINE)
    parts = *load_architecture(folder), stored["reading"], stored["head"]
    return load_weights(SentenceEncoder(*parts, settings, device), folder)
