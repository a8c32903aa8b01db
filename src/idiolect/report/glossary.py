"""What each model and each technical term is, in words that a newcomer can follow.

The controller and the progress display import this, so it needs only the standard library.
"""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

RECIPES = {
    "siamese": "the transformer {encoder}, trained to give one author's texts similar vectors",
    "concat": "the transformer {encoder}, trained to read two texts together and judge the pair",
    "contrastive": "the transformer {encoder}, trained to pick an author's other text out of many",
    "static": "a comparison of the words that texts use and of their patterns of capitals and "
    "punctuation, weighted by what tells the training authors apart",
    "ngram": "a comparison of how often texts use short sequences of characters",
    "tokengram": "a comparison of how often texts use short sequences of tokens",
    "lstm": "a recurrent network, trained from scratch to give one author's texts similar vectors",
    "adhominem": "AdHominem, a recurrent network over characters, words and sentences",
    "fvd": "a small network on the differences between two texts' stylometric features",
    "glad": "GLAD, a regression on features of a pair, such as shared characters and layout",
    "delta": "Delta, a distance between the frequencies of the commonest words",
    "svm": "a support vector machine on short sequences of words and of characters",
    "impostors": "the impostors method: whether two texts are closer than other writers' texts are",
    "lambdag": "LambdaG, which compares the sequences of function words and punctuation",
    "auto": "a combination of Delta, the impostors method, LambdaG and n-gram frequencies",
    "random": "a control that gives each pair a random score",
    "domain": "a control that knows only whether two texts share a domain, such as a forum",
    "untrained": "a control, the transformer {encoder} with no training on authors",
    "pretrained": "a control, the published sentence encoder {encoder} with no training on authors",
}
FINGERPRINTS = {
    "pv-dm": "paragraph vectors, or doc2vec, learnt by predicting a word from its neighbours and "
    "its author",
    "pv-dbow": "paragraph vectors, or doc2vec, learnt by predicting a word from its author alone",
    "glove": "a vector learnt from the author's word counts, in the manner of GloVe",
    "tfidf": "the author's word frequencies, with rare words weighted up",
    "fused": "a style model's average vector for the author's texts, together with her word "
    "frequencies",
}
# Each term, the table that brings it into a report, and its meaning.
TERMS = {
    "AUC": (
        "verification",
        "how often a model scores a pair of texts by one author above a pair by two authors: 0.5 "
        "is guessing and 1 is perfect",
    ),
    "95% interval": (
        "verification",
        "the range in which a figure would probably lie with another sample of authors or texts",
    ),
    "Test authors": (
        "verification",
        "those on whom a model is measured. It learns from other authors, the training authors, "
        "and its threshold is set on a third group, the development authors",
    ),
    "Domain": ("verification", "where a text was written: its forum, list or product category"),
    "Token": ("verification", "a word, part of a word or mark, as a tokeniser cuts up a text"),
    "Truncated": (
        "verification",
        "of a transformer: cut down to its first layers, which is quicker and usually weaker",
    ),
    "Seed": ("verification", "one run of a training, with its own random choices"),
    "Distinctiveness": (
        "idiolects",
        "the share of the other authors whose text a model tells apart from an author's own",
    ),
    "Consistency": (
        "idiolects",
        "how closely the vectors of an author's texts point the same way, from 0 to 1",
    ),
    "Style shift": (
        "style_shifts",
        "one edit made to many texts, such as “and” to “&”. Its offset is the way in which it "
        "moves a text's vector",
    ),
    "Probe": (
        "probes",
        "a classifier that guesses something about a text, such as its domain or its author's "
        "group. It reads word frequencies (tfidf), counts of style markers (stylometric), a "
        "transformer trained for the purpose (finetuned), or the vectors of a style model that is "
        "left unchanged (frozen, embedding)",
    ),
    "Macro-F1": (
        "probes",
        "a probe's success averaged over the groups, from 0 to 1. Among two groups, guessing "
        "gives about 0.5",
    ),
    "SES": (
        "prices",
        "socioeconomic status, estimated from the prices of the items that an author reviews",
    ),
    "Fingerprint": ("population", "one vector for many texts by one author"),
    "Top-1": (
        "population",
        "the share of searches in which the nearest fingerprint is by the right author",
    ),
    "Likelihood ratio": (
        "calibration",
        "how many times likelier a score is if two texts have one author than if they have two",
    ),
    "Cllr": (
        "calibration",
        "the error of likelihood ratios: 0 is perfect, and 1 is no better than giving no answer",
    ),
}


def describe_model(recipe: str, settings: Mapping[str, Any]) -> str:
    """A phrase that can follow the model's name."""
    if recipe not in RECIPES:
        return f"the method {recipe}, which this study adds"
    return RECIPES[recipe].format(encoder=PurePath(settings.get("encoder", "")).name)


def describe_casework(base: str) -> str:
    return f"the model {base}, trained again to ignore line wrapping, spacing and typography"


def describe_fingerprint(method: str) -> str | None:
    if method.startswith("mean-"):
        return f"the average of an author's texts' vectors from {method.removeprefix('mean-')}"
    return FINGERPRINTS.get(method)
