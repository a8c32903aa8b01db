"""The settings of each recipe."""

from typing import Literal, TypedDict

from idiolect.config.schema import Amount, Cosine, Count, Positive, Rate, Several, Text

View = Literal["original", "tokens", "sentences", "function", "content"]
Precision = Literal["auto", "fp32", "bf16", "fp16"]


class Baseline(TypedDict):
    max_tokens: Positive
    max_pairs: Several | None


class Schedule(TypedDict):
    max_pairs: Several | None
    learning_rate: Amount
    batch_pairs: Positive
    epochs: Positive
    patience: Positive


class Fvd(Schedule):
    max_tokens: Positive


class Margins(Schedule):
    loss: Literal["pairwise", "batch"]
    same_margin: Cosine
    different_margin: Cosine
    alpha: Amount
    micro_batch_pairs: Positive | None


class Encoder(TypedDict):
    encoder: Text
    revision: Text | None
    layers: Positive | None
    max_tokens: Positive
    precision: Precision


class FineTuning(Encoder, Schedule):
    micro_batch_pairs: Positive | None
    mask_rate: Rate


class Siamese(Encoder, Margins):
    mask_rate: Rate
    windows: Positive
    view: View


class Contrastive(FineTuning):
    temperature: Amount
    width: Positive
    shapes: Count
    warm_texts: Count
    mix_layers: bool
    across_domains: bool
    masked: Literal["any", "content"]
    windows: Positive
    view: View


class Static(Baseline):
    encoder: Text
    revision: Text | None
    width: Positive
    shapes: Count
    windows: Positive
    view: View


class Ngram(Baseline):
    tokenizer: Text
    longest: Positive
    view: View


class Lstm(Margins):
    max_tokens: Positive
    tokenizer: Text | None
    words: Positive
    width: Positive


class AdHominem(Schedule):
    max_tokens: Positive
    word_vectors: Text | None


class Untrained(TypedDict):
    like: Text


class Concat(Untrained):
    mask_rate: Rate | None
    learning_rate: Amount | None
    epochs: Positive | None
    max_pairs: Several | None


class Nothing(TypedDict):
    pass


RECIPES: dict[str, type] = {
    "siamese": Siamese,
    "contrastive": Contrastive,
    "static": Static,
    "ngram": Ngram,
    "concat": Concat,
    "lstm": Lstm,
    "adhominem": AdHominem,
    "fvd": Fvd,
    "glad": Baseline,
    "random": Nothing,
    "untrained": Untrained,
    "domain": Nothing,
}
