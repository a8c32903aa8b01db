"""NLTK's sentences and words. Punkt runs on a short list of abbreviations, and needs no data."""

from nltk.tokenize import NLTKWordTokenizer
from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

_parameters = PunktParameters()
_parameters.abbrev_types = {"mr", "mrs", "ms", "dr", "prof", "st", "vs", "e.g", "i.e", "cf", "u.s"}
_sentences = PunktSentenceTokenizer(_parameters)
_words = NLTKWordTokenizer()


def sentence_spans(text: str) -> list[tuple[int, int]]:
    return list(_sentences.span_tokenize(text))


def sentence_words(text: str) -> list[list[str]]:
    """What `nltk.word_tokenize` gives, sentence by sentence."""
    return [_words.tokenize(text[start:end]) for start, end in sentence_spans(text)]
