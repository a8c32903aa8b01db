"""An exploration's summary in sentences, for the terminal and the page alike."""

from collections.abc import Iterator, Mapping
from typing import Any

from idiolect.errors import option
from idiolect.exploration.distances import DISTANCES
from idiolect.exploration.trees import LINKAGES

Summary = Mapping[str, Any]
COMPONENTS = {
    "pca-unit": "principal components of the z-scores, scaled to unit length",
    "pca-correlation": "principal components of the z-scores (the correlation matrix)",
    "pca-covariance": "principal components of the frequencies (the covariance matrix)",
}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _listed(counts: Mapping[str, int]) -> str:
    return "; ".join(f"{why} ({count:,})" for why, count in counts.items())


def features(settings: Summary) -> str:
    """What is counted, in the plural."""
    unit, length = settings["unit"], settings["ngram"]
    return str(unit) if length == 1 else f"{unit.removesuffix('s')} {length}-grams"


def points(summary: Summary) -> str:
    """What the figures show, in the plural."""
    if summary["settings"]["sample_size"]:
        return "samples"
    corpus = summary["corpus"]
    return "volumes" if corpus["volumes"] > corpus["documents_used"] else "documents"


def projection(settings: Summary) -> str:
    scaling = f"classical multidimensional scaling of {DISTANCES[settings['distance']]}"
    return COMPONENTS.get(settings["map"], scaling)


def figure_notes(summary: Summary) -> dict[str, str]:
    """The settings that drew each figure, by the figure's name."""
    settings, trees = summary["settings"], summary["trees"]
    basis = f"commonest {features(settings)}"
    if settings["ranking"] == "total":
        basis += " by total count"
    if settings["culling"]:
        basis += f", culled at {settings['culling']}%"
    if size := settings["sample_size"]:
        basis += f", in {'random ' * bool(settings['random_samples'])}samples of {size:,} words"
    joining = f"{DISTANCES[settings['distance']]}; {LINKAGES[settings['linkage']]}"
    steps, mapped = trees["consensus_words"], f"{trees['words']:,} {basis}; {projection(settings)}"
    notes = {
        "dendrogram": f"{trees['words']:,} {basis}; {joining}",
        "consensus": f"{steps[0]:,} to {steps[-1]:,} {basis}; {joining}",
        "map": mapped,
        "loadings": mapped,
    }
    if zeta := summary["zeta"]:
        notes["zeta"] = f"Craig's Zeta, in segments of {counted(zeta['segment_words'], 'word')}"
    return notes


def _sampling(summary: Summary) -> Iterator[str]:
    settings, samples = summary["settings"], summary["samples"]
    if size := settings["sample_size"]:
        kind = "random" if settings["random_samples"] else "consecutive"
        yield f"The trees and the map use {samples['known']:,} {kind} samples of {size:,} words."
    if left := samples["words_left_over"]:
        yield f"That leaves out {counted(left, 'word')} at the ends of the texts."
    if short := samples["texts_shorter_than_a_sample"]:
        yield f"Texts that are shorter than a sample, and are used whole: {short:,}."
    if beyond := samples["beyond_limit"]:
        limit = option("max_documents")
        yield f"The figures leave out {beyond:,} {points(summary)} that are beyond {limit}."


def account(summary: Summary) -> Iterator[str]:
    """What was read, joined, sampled and left out."""
    corpus, trees = summary["corpus"], summary["trees"]
    yield f"The corpus has {corpus['texts']:,} texts by {corpus['authors']:,} authors."
    if corpus["dropped"]:
        yield f"Texts that cleaning dropped before that count: {_listed(corpus['dropped'])}."
    if corpus["sample_words"]:
        yield (
            f"Each author's texts were joined in order into samples of {corpus['sample_words']:,} "
            f"words or more, or one sample if she has less ({option('sample_words')}). "
            f"These {corpus['documents']:,} samples are the documents."
        )
    elif corpus["documents"] < corpus["texts"]:
        yield (
            "An author's texts in one work, thread or file count as one document, which gives "
            f"{corpus['documents']:,} documents."
        )
    if works := corpus["works_of_several_texts"]:
        yield (
            f"By the metadata, {corpus['texts_in_those_works']:,} texts are volumes of "
            f"{counted(works, 'work')}. The accuracy leaves out a work's volumes together, and "
            "counts the work once."
        )
    if corpus["texts_left_out"]:
        yield (
            f"{corpus['documents_used']:,} documents by {corpus['authors_used']:,} authors are "
            f"used, with {corpus['texts_used']:,} texts. Texts left out: "
            f"{_listed(corpus['texts_left_out'])}."
        )
    yield from _sampling(summary)
    if trees["documents"] < summary["samples"]["known"]:
        yield (
            f"To stay readable, the trees show {trees['documents']} {points(summary)} by "
            f"{trees['authors']} authors, and the map names only those authors."
        )
    if trees["questioned"] < len(summary["questioned"]):
        yield (
            f"The figures name the first {trees['questioned']} of the "
            f"{len(summary['questioned']):,} questioned texts. The tables have them all."
        )


def accuracy(summary: Summary) -> Iterator[str]:
    found = summary["leave_one_out"]
    if found["total"]:
        yield (
            f"{summary['method']} attributes {found['correct']:,} of {found['total']:,} documents "
            f"correctly ({found['accuracy']:.1%}; {found['scheme']})."
        )
    else:
        yield "No accuracy was measured: too few authors have a second document."
    if summary["choice"]:
        yield summary["choice"]
    if found["total"] and (untested := found["documents_not_tested"]):
        single = found["authors_with_one_document"]
        reason = f" An author with one document cannot be tested, and the corpus has {single:,}."
        yield f"Not tested: {counted(untested, 'document')}.{reason * bool(single)}"
        if untested > single:
            yield "The others are copies, or were joined to their neighbours in a large corpus."


def cautions(summary: Summary) -> Iterator[str]:
    corpus = summary["corpus"]
    if corpus["authors_used"] < corpus["authors"]:
        missing = counted(corpus["authors"] - corpus["authors_used"], "author")
        yield f"No text is used of {missing}, so nothing can be attributed to them."
    if overlapping := corpus["documents_overlapping"]:
        yield (
            f"{overlapping:,} documents largely repeat another one. What they repeat is left out "
            "of the attributions and the accuracy. The table of documents marks them."
        )
    settings, used = summary["settings"], summary["trees"]["words"]
    if used < settings["words"] and settings["culling"]:
        yield f"Culling leaves only {used:,} of the {settings['words']:,} {features(settings)}."
    if (measure := summary["method_settings"].get("measure")) not in (None, settings["distance"]):
        yield (
            f"The figures use {DISTANCES[settings['distance']]}, but {summary['method']} "
            f"attributes by {DISTANCES[measure]}."
        )
    for text in summary["questioned"]:
        yield from (f"{text['questioned']}: {warning}" for warning in text["warnings"])
