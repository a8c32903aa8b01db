"""A fast pass through a BERT-like transformer's own weights.

Texts of like length form buckets, which lie end to end in one matrix. The linear layers so see
almost no padding, and only attention looks at the buckets. Nothing waits for the GPU, as the
masks are planned on the host. Other architectures take their own forward pass.
"""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from idiolect.jobs import record
from idiolect.nn.device import Device, on_device
from idiolect.text.tokens import Batch

log = logging.getLogger(__name__)

BERT_LIKE = ("bert", "roberta", "xlm-roberta", "camembert")
TEXTS_PER_BUCKET = {"cpu": 4, "cuda": 128}
COMPILED = "packed and compiled"
GRAPHS = 64  # training, evaluation and each precision have their own
_failures: list[str] = []


@cache
def _log_once(path: str) -> None:
    log.log(logging.WARNING if _failures else logging.INFO, "Transformer layers: %s", path)


def report_path(path: str) -> None:
    """In the job's log and in its record, since a slow path gives the same results."""
    _log_once(path)
    record(layers=path)


def compile_failure() -> str | None:
    """Why this process could not compile, if it tried and could not."""
    return _failures[0] if _failures else None


@cache
def compiled(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """One graph serves every layer and any number of tokens. If compiling fails, as on a node
    with no C compiler, the function runs as it is."""
    torch._dynamo.config.recompile_limit = GRAPHS
    # With `fullgraph`, torch raises where it would otherwise fall back in silence.
    fast = torch.compile(function, dynamic=True, fullgraph=True)

    def run(*arguments: Any) -> Tensor:
        if not _failures:
            try:
                result = fast(*arguments)
            except torch.OutOfMemoryError:
                raise
            except Exception as error:  # a fault of the function itself is raised again below
                _failures.append(" ".join(str(error).split())[:300] or type(error).__name__)
            else:
                report_path(COMPILED)
                return result
        report_path(f"packed, but compiling failed ({compile_failure()})")
        return function(*arguments)

    return run


@dataclass(frozen=True)
class Bucket:
    texts: int
    length: int
    real: Tensor | None  # None where no text is padded, which allows flash attention


def _plan(
    batch: Batch, device: Device
) -> tuple[list[Bucket], NDArray[np.int64], NDArray[np.int64]]:
    """The buckets, each packed token's place in the padded batch, and the way back."""
    order, size = np.argsort(-batch.lengths, kind="stable"), TEXTS_PER_BUCKET[device.kind]
    groups: list[list[int]] = []
    for row in order:
        last = groups[-1] if groups else []
        if not last or (len(last) >= size and batch.lengths[row] < batch.lengths[last[0]]):
            groups.append([])
        groups[-1].append(row)
    buckets, places = [], []
    for rows in map(np.array, groups):
        real = np.arange(batch.lengths[rows[0]]) < batch.lengths[rows, None]
        mask = None if real.all() else device.put(real[:, None, None])
        buckets.append(Bucket(len(rows), real.shape[1], mask))
        places.append((rows[:, None] * batch.ids.shape[1] + np.arange(real.shape[1])).ravel())
    there, back = np.concatenate(places), np.zeros(batch.ids.size, np.int64)
    back[there] = np.arange(len(there))
    return buckets, there, back


def _project(attention: Any, states: Tensor) -> Tensor:
    parts = attention.query, attention.key, attention.value
    weight, bias = (
        torch.cat([getattr(part, name) for part in parts]) for name in ("weight", "bias")
    )
    return functional.linear(states, weight, bias)


def _attend(attention: Any, projected: Tensor, buckets: list[Bucket]) -> Tensor:
    dropout, attended = attention.dropout.p * attention.training, []
    sizes = [bucket.texts * bucket.length for bucket in buckets]
    for bucket, packed in zip(buckets, projected.split(sizes), strict=True):
        heads = packed.view(bucket.texts, bucket.length, 3, attention.num_attention_heads, -1)
        query, key, value = (part.transpose(1, 2) for part in heads.unbind(2))
        context = functional.scaled_dot_product_attention(query, key, value, bucket.real, dropout)
        attended.append(context.transpose(1, 2).reshape(len(packed), -1))
    return torch.cat(attended) if len(attended) > 1 else attended[0]


def _feed_forward(layer: Any, context: Tensor, states: Tensor) -> Tensor:
    states = layer.attention.output(context, states)
    result: Tensor = layer.output(layer.intermediate(states), states)
    return result


def _layers(
    transformer: Any,
    states: Tensor,
    buckets: list[Bucket],
    device: Device,
    wanted: Tensor | None = None,
) -> Iterator[Tensor]:
    """The input and each layer's output. The last layer finishes only the `wanted` tokens."""
    project, feed_forward = _project, _feed_forward
    if device.compiles:
        project, feed_forward = compiled(_project), compiled(_feed_forward)
    else:
        report_path("packed, not compiled")
    yield states
    for layer in transformer.encoder.layer:
        attention = layer.attention.self
        context = _attend(attention, project(attention, states), buckets)
        if wanted is not None and layer is transformer.encoder.layer[-1]:
            context, states = context.index_select(0, wanted), states.index_select(0, wanted)
        states = feed_forward(layer, context, states)
        yield states


def _mixed(layers: Iterator[Tensor], mixture: Tensor | None) -> Tensor:
    """In fp32: the losses magnify cosines, and would magnify their rounding."""
    result = next(layers).float()
    if mixture is not None:
        result = result * mixture[0]
    for depth, states in enumerate(layers, 1):
        result = states if mixture is None else result + states.float() * mixture[depth]
    return result.float()


def _can_pack(config: Any) -> bool:
    positions = getattr(config, "position_embedding_type", "absolute")
    if config.model_type in BERT_LIKE and positions == "absolute":
        return True
    report_path(f"the plain forward pass of {config.model_type}")
    return False


def token_states(
    transformer: Any, batch: Batch, device: Device, mixture: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """The last layer's states or, given a weight for the input and each layer, their sum.

    Also which tokens are real. The states of padding mean nothing.
    """
    ids, real = on_device(batch.ids, batch.lengths, device)
    with device.autocast():
        if not _can_pack(transformer.config):
            output = transformer(ids, attention_mask=real.long(), output_hidden_states=True)
            layers = [*output.hidden_states[:-1], output.last_hidden_state]
            return _mixed(iter(layers), mixture), real
        buckets, there, back = _plan(batch, device)
        packed = transformer.embeddings(ids).flatten(0, 1).index_select(0, device.put(there))
        states = _mixed(_layers(transformer, packed, buckets, device), mixture)
    return states.index_select(0, device.put(back)).unflatten(0, ids.shape), real


def first_token_states(
    transformer: Any, batch: Batch, device: Device, segments: NDArray[np.int64] | None = None
) -> Tensor:
    """The last layer's state of each input's first token, which is all that a classifier reads.

    Leaving the other tokens unfinished saves two thirds of that layer. `segments` says to which
    of two joined texts each token belongs.
    """
    ids, real = on_device(batch.ids, batch.lengths, device)
    types = {}
    if segments is not None and getattr(transformer.config, "type_vocab_size", 1) > 1:
        types["token_type_ids"] = device.put(segments)
    with device.autocast():
        if _can_pack(transformer.config):
            buckets, there, back = _plan(batch, device)
            embedded = transformer.embeddings(ids, **types).flatten(0, 1)
            packed = embedded.index_select(0, device.put(there))
            firsts = device.put(back[:: batch.ids.shape[1]])
            return _mixed(_layers(transformer, packed, buckets, device, firsts), None)
        states: Tensor = transformer(ids, attention_mask=real.long(), **types).last_hidden_state
        return states[:, 0].float()
