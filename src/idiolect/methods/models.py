"""Fitting, saving, loading and calling a model of any method, and holding it to the contract."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from idiolect.definitions import imported, source_of
from idiolect.errors import IdiolectError, Unsupported
from idiolect.methods.base import METHODS, WITHOUT_EDITION, WITHOUT_LAYOUT, Fitted, Hardware
from idiolect.methods.comparing import Untrained
from idiolect.methods.folder import Description, read_description, write_description
from idiolect.text.datasets import (
    TextPairs,
    TrainingData,
    equal_error_threshold,
    row_products,
    unit_rows,
)

TEXTS_PER_CALL = 4096
AnyPairs = TypeVar("AnyPairs", bound=TextPairs)


def _checked(result: Any, call: str, inputs: int, axes: int) -> NDArray[Any]:
    """What a model returned, as an array of finite numbers with one row for each input."""
    wanted = f"one number for each of {inputs} pairs"
    if axes == 2:
        wanted = f"a dense array with one row of numbers for each of {inputs} texts"
    try:
        values = np.asarray(result)
        values = values if values.dtype.kind == "f" else values.astype(np.float32)
    except (ValueError, TypeError):
        raise IdiolectError(
            f"{call} should return {wanted}, but returned a {type(result).__name__} that is not."
        ) from None
    if values.ndim != axes or len(values) != inputs or not values.size:
        raise IdiolectError(f"{call} should return {wanted}, but the shape is {values.shape}.")
    if not np.isfinite(values).all():
        raise IdiolectError(f"{call} returned NaN or infinity. Can it handle an empty text?")
    return values


class CosineModel:
    """Gives a model that only has `embed` all that the networks have, and checks its vectors."""

    def __init__(self, model: Any) -> None:
        self.model, self.width = model, 0

    def _embed_batch(self, texts: Sequence[str]) -> NDArray[np.float32]:
        call = f"{type(self.model).__name__}.embed"
        vectors = _checked(self.model.embed(list(texts)), call, len(texts), axes=2)
        self.width = self.width or vectors.shape[1]
        if vectors.shape[1] != self.width:
            raise IdiolectError(
                f"{call} returned vectors of {self.width} numbers, and then of {vectors.shape[1]}."
            )
        return np.asarray(unit_rows(vectors), np.float32)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        if not len(texts):
            raise IdiolectError("There are no texts to embed.")
        starts = range(0, len(texts), TEXTS_PER_CALL)
        return np.concatenate([self._embed_batch(texts[n : n + TEXTS_PER_CALL]) for n in starts])

    embed_whole = embed

    def score(self, pairs: TextPairs) -> NDArray[np.float32]:
        return row_products(self.embed(pairs.texts), pairs.rows)

    def save(self, folder: Path) -> None:
        self.model.save(folder)


def normaliser(settings: Mapping[str, Any]) -> Callable[[str], str] | None:
    """What a model's texts go through. A stored one keeps what it was trained with."""
    if settings.get("layout") != "ignored":
        return None
    found: Callable[[str], str] = imported(
        WITHOUT_EDITION if "edition" in settings else WITHOUT_LAYOUT
    )
    return found


def as_trained_today(settings: Mapping[str, Any]) -> Mapping[str, Any]:
    """A new model that ignores the layout ignores the edition too."""
    return {**settings, "edition": "ignored"} if settings.get("layout") == "ignored" else settings


def _plain_pairs(pairs: AnyPairs, plain: Callable[[str], str]) -> AnyPairs:
    return replace(pairs, texts=[*map(plain, pairs.texts)])


class LayoutBlind:
    """Shows a model every text as it was trained on it: without wrapping or typography."""

    def __init__(self, model: Any, plain: Callable[[str], str]) -> None:
        self.model, self.plain = model, plain

    def score(self, pairs: TextPairs) -> NDArray[Any]:
        return scores_of(self.model, _plain_pairs(pairs, self.plain))


class LayoutBlindEmbedder(LayoutBlind):
    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return np.asarray(self.model.embed([*map(self.plain, texts)]))

    def embed_whole(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return np.asarray(self.model.embed_whole([*map(self.plain, texts)]))


def scores_of(model: Any, pairs: TextPairs) -> NDArray[Any]:
    return _checked(model.score(pairs), f"{type(model).__name__}.score", len(pairs), axes=1)


def _completed(model: Any, recipe: str, function: str) -> Any:
    embeds = METHODS[recipe].embeds
    for name in ("embed" if embeds else "score", "save"):
        if not callable(getattr(model, name, None)):
            raise IdiolectError(
                f"{recipe}.{function} returned a {type(model).__name__}, which has no `{name}`. A "
                "model needs `save`, and `embed` if its METHOD says `embeds=True`, or else `score`."
            )
    return CosineModel(model) if embeds and not hasattr(model, "embed_tokens") else model


def _function(recipe: str, name: str) -> Any:
    module = METHODS.module(recipe)
    try:
        imported(f"{module}.METHOD")
    except ImportError as error:
        raise IdiolectError(f"The method {recipe} cannot be imported here: {error}.") from None
    try:
        return imported(f"{module}.{name}")
    except AttributeError:
        raise IdiolectError(f"The method {recipe} defines no function `{name}`.") from None


def fit_model(
    recipe: str, data: TrainingData, settings: Mapping[str, Any], hardware: Hardware
) -> tuple[Any, Description]:
    if plain := normaliser(settings := as_trained_today(settings)):
        read = data.read
        data = replace(data, read=lambda split: _plain_pairs(read(split), plain))
    fitted = _function(recipe, "fit")(data, settings, hardware)
    if not isinstance(fitted, Fitted):
        summary = f"A pair is scored by the method `{recipe}`, which is needed to open this model."
        fitted = Fitted(fitted, summary, data.train.size())
    model, threshold = _completed(fitted.model, recipe, "fit"), fitted.threshold
    if threshold is None:
        dev = data.dev
        unlabelled = TextPairs(dev.texts, dev.rows, dev.same_domain)
        threshold = equal_error_threshold(dev.same_author, scores_of(model, unlabelled))
    return model, Description(recipe, settings, threshold, fitted.facts, fitted.summary)


def save_model(model: Any, description: Description, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    model.save(folder)
    write_description(folder, description)


def untrained_method(name: str, settings: Mapping[str, Any] | None = None) -> Untrained:
    """`settings` are all of the method's, or None for its defaults."""
    given = METHODS[name].defaults if settings is None else settings
    return Untrained(name, partial(_function(name, "comparer"), settings=given))


def load_model(folder: Path, hardware: Hardware) -> Any:
    """The result has `score(pairs)` and, if it embeds, `embed(texts)` and `embed_whole(texts)`."""
    description = read_description(folder)
    if reason := description.facts.get("unsupported"):
        raise Unsupported(f"the model was not trained, as {reason}")
    recipe = str(description.recipe)
    # A model folder may come from anyone, so it holds only data.
    if (source := source_of(recipe)) and source.resolve().is_relative_to(folder.resolve()):
        raise IdiolectError(f"{source} lies inside the model's folder, from which no code is run.")
    try:
        METHODS.module(recipe)
    except IdiolectError as error:
        raise IdiolectError(
            f"{folder} has the recipe {recipe!r}, which is unknown. {error}"
        ) from None
    model = _function(recipe, "load")(folder, description.settings, hardware)
    model = _completed(model, recipe, "load")
    if plain := normaliser(description.settings):
        return (LayoutBlindEmbedder if METHODS[recipe].embeds else LayoutBlind)(model, plain)
    return model
