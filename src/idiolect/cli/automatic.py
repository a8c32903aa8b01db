"""The study for a corpus that came with no config: fitted to its data, then to the machine."""

from argparse import Namespace
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from idiolect import machine
from idiolect.config.layers import merge, read_yaml
from idiolect.corpus.database import Limits
from idiolect.corpus.filters import filter_corpus
from idiolect.corpus.pairs import write_pairs
from idiolect.corpus.survey import Survey, read_attributes, survey
from idiolect.corpus.word_list import read_function_words
from idiolect.workflow.installation import CONFIG, read_preset
from idiolect.workflow.opening import Opened
from idiolect.workflow.plan import Study

ENGLISH, MULTILINGUAL = "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"
AUTHORS_TO_FOLD = 300  # with no more, the test authors alone decide little
LONG_DOCUMENT, WINDOW_WORDS, FEW_AUTHORS = 1000, 200, 30
# What a CPU gets through in some minutes.
CPU_AUTHORS, CPU_TEST_PAIRS, CPU_ATTRIBUTES, WORDS_A_CORE = 3000, 1200, 3, 1_000_000


@dataclass
class Suited:
    """A study's config, with what was chosen and skipped on the user's behalf, and why."""

    config: dict[str, Any]
    chosen: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)  # by the workflow, which says so itself
    seconds: dict[str, float] = field(default_factory=dict)  # expected of each stage

    def set(self, why: str | None = None, /, **sections: Any) -> None:
        self.config = merge(self.config, sections)
        self.chosen += [why] if why else []

    def skip(self, experiment: str, why: str) -> None:
        self.config["experiments"] = [
            name for name in self.config["experiments"] if name != experiment
        ]
        self.skipped[experiment] = why


def surveyed(source: Opened) -> Survey:
    origin = source.corpus.origin
    attributes = read_attributes(
        [*map(Path, origin["source"])], None, origin["format"], **source.corpus.reader_options
    )
    return survey(source.cleaned, attributes, read_function_words(CONFIG / "function_words.txt"))


def _suit_lengths(study: Suited, found: Survey, given: Namespace) -> None:
    fewest, window, join = given.min_words, given.window_words, given.join_short
    fewest = study.config["filters"]["min_words"] if fewest is None else fewest
    if window is None and found.median_words >= LONG_DOCUMENT:
        window = max(WINDOW_WORDS, fewest)
        study.chosen.append(f"long texts are cut into windows of {window} words (--window-words)")
    if join is None and (join := found.median_words < fewest):
        study.chosen.append(f"short texts are joined up to {fewest} words (--no-join-short)")
    each = found.texts // found.authors
    pieces = found.words // found.authors // (window or max(fewest, found.median_words))
    study.set(
        filters={"min_words": fewest, "window_words": window or None, "join_short": join},
        pairs={"per_training_author": min(100, max(6, pieces))},
        population={"min_texts": min(10, max(2, each // 2))},
    )
    if found.authors < FEW_AUTHORS:
        study.set(splits={"train": 0.34, "dev": 0.26, "test": 0.4})


def suited_to_data(source: Opened, found: Survey, given: Namespace) -> Suited:
    source.funnel.require_authors(1, "to study")
    study = Suited(source.config | read_preset("any"))
    _suit_lengths(study, found, given)
    if given.seed is not None:
        study.set(seed=given.seed)
    if encoder := given.encoder or (None if found.english else MULTILINGUAL):
        recipes = {
            recipe: {key: encoder}
            for recipe, settings in read_yaml(CONFIG / "config.yaml")["recipes"].items()
            for key in ("encoder", "tokenizer")
            if settings.get(key)
        }
        study.set(
            None if given.encoder else f"the corpus is not English, so the encoder is {encoder}",
            recipes=recipes,
            tokenizers={"roberta": None, "encoder": {"tokenizer": encoder}},
            analysed={"compared": ["static", "contrastive"]},
        )
    return study


def skip_unsupported(study: Suited, found: Survey) -> None:
    """What is plain beforehand. The rest shows as `not run` in its table."""
    usable = [name for name, unfit in found.attributes.items() if not unfit]
    study.set(probed={"attributes": [name for name in usable if name not in ("ses", "domain")]})
    study.skipped |= {f"probing {name}": why for name, why in found.attributes.items() if why}
    (corpus,) = study.config["corpora"].values()
    priced = "prices" in corpus or corpus.get("columns", {}).get("price")
    if not usable and found.domains < 2 and not priced:
        study.skip("probes", "the corpus has no attribute, domains or prices to probe")
    if (found.first or "")[:4] == (found.last or "")[:4]:
        study.skip(
            "stability", "the texts lie in one year" if found.dated else "there are no dates"
        )
    if not found.english:
        study.skip("word_classes", "the function words are English; set `function_words`")
        study.skip("analogies", "the style shifts are English; set `shifts`")
        study.set(models=dict.fromkeys(["sbert", "fvd"]))
        study.skipped["sbert and fvd"] = "their encoder and tagger are English"
    elif not machine.has_tagger():
        study.set(models={"fvd": None}, probes={"families": ["lexical", "finetuned", "frozen"]})
        why = "the tagger is missing; run `python -m spacy download en_core_web_sm`"
        study.skipped |= dict.fromkeys(["fvd", "the stylometric probe"], why)


def suit_to_machine(study: Suited, found: Survey, gpu: bool) -> None:
    """Paragraph vectors use no GPU, so the fingerprints are sized by the cores either way."""
    affordable = max(100, WORDS_A_CORE * machine.cores() * found.authors // found.words)
    if affordable < found.authors:
        why = f"fingerprints are made for {affordable:,} of the authors (population.max_authors)"
        study.set(why, population={"max_authors": affordable})
    if gpu:
        study.set("there is a GPU, so the models have their full size", **read_preset("gpu"))
        return
    study.set(
        "there is no GPU, so transformers are truncated to one layer and briefly trained, and "
        "the analyses use `static`",
        **read_preset("cpu"),
    )
    encoder = study.config["recipes"]["ngram"].get("tokenizer", ENGLISH)
    quick = {"recipe": "tokengram"}
    tokenizers = dict.fromkeys(["word-30k", "roberta"], quick) | {
        name: entry and entry | quick for name, entry in study.config["tokenizers"].items()
    }
    study.set(models={"tokengram": quick | {"tokenizer": encoder}}, tokenizers=tokenizers)
    if found.authors <= AUTHORS_TO_FOLD:
        study.set(cross_validation={"recipes": ["static", "tokengram"]})
    study.skipped["sbert, adhominem and the concat models"] = "they learn too slowly on a CPU"
    attributes = study.config["probed"]["attributes"]
    study.skipped |= {f"probing {name}": "time" for name in attributes[CPU_ATTRIBUTES:]}
    tested = study.config["splits"]["test"] * min(found.authors, CPU_AUTHORS)
    study.set(
        f"pairs come from {CPU_AUTHORS:,} authors" if found.authors > CPU_AUTHORS else None,
        filters={"max_authors": CPU_AUTHORS},
        pairs={"per_author": min(6, max(1, round(CPU_TEST_PAIRS / 2 / tested)))},
        probed={"attributes": attributes[:CPU_ATTRIBUTES]},
    )


def prepare(source: Opened, study: Study) -> list[Path]:
    """The eligible texts, the splits and the pairs, beside the cleaned corpus."""
    paths = [source.cleaned.with_stem(name) for name in ("eligible", "splits", "pairs")]
    corpus, limits = study.corpora[source.name], Limits(machine.cores())
    filtering, pairing = corpus.plan.seed("filters"), corpus.plan.seed("pairs")
    filter_corpus(source.cleaned, paths[0], source.funnel, corpus.filters, filtering, limits)
    write_pairs(paths[0], paths[1], paths[2], corpus.splits, corpus.pairs, pairing)
    return paths
