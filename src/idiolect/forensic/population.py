"""A reference population: other writers in a case's register, or solved problems."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from idiolect.corpus.words import count_words, first_words
from idiolect.evaluation.register import FOLDS
from idiolect.evaluation.sides import Side, words_in
from idiolect.files import digest_of
from idiolect.forensic.copies import Copies, apart

MOST_MEMBERS = 300
# What is used of one document, and of one author in one domain. More would change little.
DOCUMENT_WORDS, AUTHOR_WORDS, AUTHOR_DOCUMENTS = 5000, 20_000, 64
SIDES = "known", "questioned"  # stand for the domains of a solved problem's documents
ONE_DOCUMENT = "with only one text, thread or document"
Preparation = Callable[[list[str]], list[str]]


class Document(NamedTuple):
    text: str
    domain: str = ""  # its forum, subject or genre
    thread: str = ""


def documents_by_author(texts: pd.DataFrame) -> dict[str, list[Document]]:
    """An author's texts in one thread or file are one document.

    It takes the columns `author` and `text`, and `thread`, `document` and `domain` if there are.
    """
    table = texts.reindex(columns=["author", "text", "thread", "document", "domain"]).astype(object)
    found: dict[str, dict[object, list[Document]]] = defaultdict(lambda: defaultdict(list))
    rows = table.where(table.notna(), None).itertuples(index=False)
    for row, (author, text, thread, document, domain) in enumerate(rows):
        context = next((name for name in (thread, document) if name is not None), (row,))
        names = ("" if name is None else str(name) for name in (domain, thread))
        found[str(author)][context].append(Document(text, *names))
    return {
        author: [group[0]._replace(text=" ".join(t.text for t in group)) for group in own.values()]
        for author, own in sorted(found.items())
    }


@dataclass(frozen=True)
class Member:
    """An author, or a solved problem."""

    name: str
    documents: list[Document]
    same: bool | None = None  # a solved problem's answer

    @cached_property
    def texts(self) -> list[str]:
        return [document.text for document in self.documents]

    @cached_property
    def seed(self) -> str:
        """From the texts alone, so that neither a name nor another member changes a draw."""
        return digest_of(self.texts)

    def in_domain(self, domain: str | None) -> list[str]:
        return [document.text for document in self.documents if domain in (None, document.domain)]

    def writers(self, domain: str | None = None) -> list[list[str]]:
        """Each one's documents: a problem of two authors has two."""
        domains = SIDES if self.same is False else [domain]
        return [*filter(None, map(self.in_domain, domains))]

    def with_texts(self, texts: Iterable[str]) -> Member:
        paired = zip(self.documents, texts, strict=False)
        return replace(self, documents=[d._replace(text=text) for d, text in paired if text])


def _digest(document: Document) -> str:
    return digest_of(document[:2])


def _shortened(documents: Iterable[Document]) -> list[Document]:
    kept, words = [], Counter[str]()
    for text, domain, _ in documents:
        if words[domain] < AUTHOR_WORDS and (count := min(DOCUMENT_WORDS, count_words(text))):
            kept.append(Document(first_words(text, DOCUMENT_WORDS), domain))
            words[domain] += count
    return kept


@dataclass(frozen=True)
class Population:
    members: list[Member]
    unit: str  # `authors` or `problems`
    unused: Mapping[str, int]  # how many were left out, by the reason

    @staticmethod
    def of_corpus(texts: pd.DataFrame, prepare: Preparation = list) -> Population:
        """`prepare` treats its texts as the case's are."""
        return Population.of_authors(documents_by_author(texts), prepare)

    @staticmethod
    def of_authors(
        by_author: Mapping[str, Sequence[Document]],
        prepare: Preparation = list,
        most: int = MOST_MEMBERS,
    ) -> Population:
        # By their texts, so that the order of a file's rows changes nothing.
        able = {name: sorted(set(own), key=_digest) for name, own in by_author.items()}
        able = {name: own for name, own in able.items() if len(own) > 1}
        chosen = sorted(able, key=lambda name: _digest(able[name][0]))[:most]
        members = [Member(name, _shortened(able[name][:AUTHOR_DOCUMENTS])) for name in chosen]
        owners = [number for number, member in enumerate(members) for _ in member.texts]
        cleaned = Population(members, "authors", {}).treated(
            lambda texts: Copies(prepare(texts)).without_repeats(owners)
        )
        kept = [member for member in cleaned.members if len(member.documents) > 1]
        unused = {
            ONE_DOCUMENT: len(by_author) - len(able),
            "whose texts are copies": len(members) - len(kept),
            f"beyond the {most:,} that are used": len(able) - len(chosen),
        }
        return Population(kept, "authors", unused)

    @staticmethod
    def of_problems(
        problems: Iterable[tuple[str, Side, Side, bool]], prepare: Preparation = list
    ) -> Population:
        """Each is its name, its two sides, and whether they have one author."""
        given, members = list(problems), []
        for name, *sides, same in sorted(given, key=lambda p: digest_of(p[1:3]))[
            : 4 * MOST_MEMBERS
        ]:
            own = apart(*(prepare([first_words(t, DOCUMENT_WORDS) for t in s]) for s in sides))
            if all(map(words_in, own)):
                documents = [
                    Document(t, role) for role, s in zip(SIDES, own, strict=True) for t in s
                ]
                members.append(Member(str(name), _shortened(documents), bool(same)))
        unused = {
            "with a side that is empty or a copy": min(len(given), 4 * MOST_MEMBERS) - len(members),
            f"beyond the {4 * MOST_MEMBERS:,} that are used": max(0, len(given) - 4 * MOST_MEMBERS),
        }
        return Population(members, "problems", unused)

    @cached_property
    def texts(self) -> list[str]:
        return [text for member in self.members for text in member.texts]

    def treated(self, treatment: Preparation) -> Population:
        texts = iter(treatment(self.texts))
        return replace(self, members=[member.with_texts(texts) for member in self.members])

    @cached_property
    def folds(self) -> list[int]:
        """Each member's. Every fold gets both kinds of problem, and authors of one domain in twos,
        so that they can be tried against each other."""
        usual = [Counter(d.domain for d in m.documents).most_common(1)[0][0] for m in self.members]
        order = sorted(range(len(usual)), key=lambda n: (bool(self.members[n].same), usual[n]))
        together = 1 + (self.unit == "authors")
        fold_of = {member: turn // together % FOLDS for turn, member in enumerate(order)}
        return [fold_of[member] for member in range(len(order))]

    @cached_property
    def domains(self) -> Counter[str]:
        """How many authors write in each."""
        authors = self.members if self.unit == "authors" else []
        return Counter(name for m in authors for name in {d.domain for d in m.documents} if name)

    @cached_property
    def _copies(self) -> tuple[Copies, list[int]]:
        return Copies(self.texts), [n for n, m in enumerate(self.members) for _ in m.texts]

    def parties(self, texts: Iterable[str], names: Collection[str] = ()) -> frozenset[int]:
        """The members that have a copy of one of these texts, or one of these names."""
        copies, owners = self._copies
        named = {n for n, m in enumerate(self.members) if m.name in names and m.same is None}
        holders = {owners[row] for text in texts for row in set.union(*copies.relatives(text))}
        return frozenset(named | holders)
