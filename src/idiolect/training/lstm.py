"""Training the Siamese BiLSTM from scratch, on NLTK's words or a pretrained tokeniser's pieces."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

from idiolect.models.device import choose_device
from idiolect.models.lstm import LstmEncoder, spaced_words
from idiolect.models.pretrained import load_tokenizer
from idiolect.models.weights import save_weights
from idiolect.training.loop import Training
from idiolect.training.margins import margin_objective
from idiolect.training.task import Task

if TYPE_CHECKING:
    from idiolect.methods.schemas import Lstm

PAPER_WIDTH = 300


def word_tokenizer(texts: Sequence[str], size: int, max_tokens: int) -> Any:
    """The `size` commonest words that the model will read, besides padding and an unknown word."""
    counts = Counter(word for text in texts for word in spaced_words(text).split()[:max_tokens])
    words = ["<pad>", "<unk>", *(word for word, _ in counts.most_common(size))]
    tokenizer = Tokenizer(models.WordLevel({word: id_ for id_, word in enumerate(words)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<pad>", unk_token="<unk>")


def train(task: Task, settings: Lstm) -> None:
    device = choose_device(task.hardware, "fp32")
    train, dev = task.read_split("train", settings["max_pairs"]), task.read_split("dev")
    if task.pretrained:
        tokenizer = load_tokenizer(task.pretrained[0])
    else:
        tokenizer = word_tokenizer(train.texts, settings["words"], settings["max_tokens"])
    torch.manual_seed(task.seed)
    encoder = LstmEncoder(tokenizer, settings, device)
    objective = margin_objective(encoder, train, dev, settings, max_gradient_norm=1)
    training = Training(task, settings, objective).fit()
    save_weights(encoder, task.output)
    tokenizer.save_pretrained(task.output)
    facts: dict[str, Any] = {"vocabulary": len(tokenizer)}
    if settings["width"] < PAPER_WIDTH:
        facts["shrunken"] = f"width {settings['width']} of {PAPER_WIDTH}"
    training.describe("lstm", "A pair scores the cosine of two BiLSTM embeddings.", **facts)
