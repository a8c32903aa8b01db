"""The cosine of TF-IDF over n-grams of tokens. It is fitted in a second, takes any tokeniser, and
sees the order of neighbouring tokens, so it serves the ablations of a small study."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

from scipy import sparse
from sklearn.feature_extraction import FeatureHasher

from idiolect.config.schema import Positive, Several, Text
from idiolect.methods.base import Fitted, Growth, Hardware, Method, Needs
from idiolect.methods.lstm import spaced_words, word_tokenizer
from idiolect.methods.ngram import SLOTS, NgramEncoder
from idiolect.nn.device import Device, choose_device
from idiolect.nn.pretrained import load_tokenizer
from idiolect.nn.settings import Perturbation
from idiolect.nn.weights import load_weights
from idiolect.text.datasets import TrainingData
from idiolect.text.tokens import Tokens


class Settings(TypedDict):
    max_tokens: Positive
    max_pairs: Several | None
    tokenizer: Text | None
    words: Positive
    longest: Positive
    view: Perturbation


NEEDS = Needs(True, False, 4000, Growth(7.8, 2.3), Growth(9.1, 2.6))  # as measured for `ngram`
METHOD = Method(Settings, needs=NEEDS, embeds=True, full_size_on_cpu=True)


class TokenGramEncoder(NgramEncoder):
    def __init__(self, tokenizer: Any, settings: Mapping[str, Any], device: Device) -> None:
        super().__init__(tokenizer, settings, device)
        self.longest, self.reads_words = settings["longest"], settings["tokenizer"] is None

    def tokenise(self, texts: Sequence[str], windows: int | None = 1) -> Tokens:
        prepared = list(map(spaced_words, texts)) if self.reads_words else texts
        return super().tokenise(prepared, windows)

    def counts(self, ids: Sequence[Sequence[int]]) -> sparse.csr_array:
        def grams(text: Sequence[int]) -> list[str]:
            tokens = [str(id_) for id_ in text if id_ not in skipped]
            found, longest = [*tokens], tokens
            for n in range(1, self.longest):
                longest = [*map(" ".join, zip(longest, tokens[n:], strict=False))]
                found += longest
            return found

        tokenizer = self.tokenizer
        skipped = set(tokenizer.all_special_ids) - {tokenizer.unk_token_id, tokenizer.mask_token_id}
        hasher = FeatureHasher(SLOTS, input_type="string", dtype="float32", alternate_sign=False)
        return sparse.csr_array(hasher.transform(map(grams, ids)))


def fit(data: TrainingData, settings: Settings, hardware: Hardware) -> Fitted:
    if data.pretrained:
        tokenizer = load_tokenizer(data.pretrained)
    else:
        # Words that occur once stay unknown. Or the unknown word would seem rare in training, and
        # its weight would swamp the scores of new texts, in which it is common.
        tokenizer = word_tokenizer(data.texts, settings["words"], settings["max_tokens"], fewest=2)
    model = TokenGramEncoder(tokenizer, settings, choose_device(Hardware(hardware.threads), "fp32"))
    model.learn_rarity(data.texts)
    summary = "A pair scores the cosine of its texts' token n-gram TF-IDF."
    return Fitted(model, summary, data.train.size() | {"vocabulary": len(tokenizer)})


def load(folder: Path, settings: Settings, hardware: Hardware) -> TokenGramEncoder:
    device = choose_device(Hardware(hardware.threads), "fp32")
    return load_weights(TokenGramEncoder(load_tokenizer(folder), settings, device), folder)
