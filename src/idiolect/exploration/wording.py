"""An exploration's summary in sentences, for the terminal and the page alike."""

from collections.abc import Iterator, Mapping
from typing import Any

Summary = Mapping[str, Any]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _listed(counts: Mapping[str, int]) -> str:
    return "; ".join(f"{why} ({count:,})" for why, count in counts.items())


def account(summary: Summary) -> Iterator[str]:
    """What was read, joined, sampled and left out."""
    corpus, trees = summary["corpus"], summary["trees"]
    yield f"The corpus has {corpus['texts']:,} texts by {corpus['authors']:,} authors."
    if corpus["dropped"]:
        yield f"Texts that cleaning dropped before that count: {_listed(corpus['dropped'])}."
    if corpus["sample_words"]:
        yield (
            f"Each author's texts were joined in order into samples of {corpus['sample_words']:,} "
            f"words or more, or one sample if she has less (--sample-words). These "
            f"{corpus['documents']:,} samples are the documents."
        )
    elif corpus["documents"] < corpus["texts"]:
        yield (
            "An author's texts in one thread or file count as one document, which gives "
            f"{corpus['documents']:,} documents."
        )
    if corpus["texts_left_out"]:
        yield (
            f"{corpus['documents_used']:,} documents by {corpus['authors_used']:,} authors are "
            f"used, with {corpus['texts_used']:,} texts. Texts left out: "
            f"{_listed(corpus['texts_left_out'])}."
        )
    if trees["documents"] < corpus["documents_used"]:
        yield (
            f"To stay readable, the trees show {trees['documents']} documents by "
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
            "of the attributions and the accuracy. They are marked in tables/documents.csv."
        )
    for text in summary["questioned"]:
        yield from (f"{text['questioned']}: {warning}" for warning in text["warnings"])
