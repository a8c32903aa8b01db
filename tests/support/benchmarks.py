"""Simulated texts in the layouts of the public benchmarks' sources."""

import json
from itertools import pairwise
from random import Random

from idiolect.corpus.simulated import write_text
from idiolect.experiments.benchmarks.suite import stel

TENS = ["", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX"]
UNITS = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]
JAY, MADISON = [2, 3, 4, 5, 64], [10, 14, *range(37, 59), 62, 63]


def save(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, newline="")
    return folder


def written(author, number, paragraphs=2):
    random = Random(f"{author}{number}")
    return "\n\n".join(write_text(author, 0, random) for _ in range(paragraphs))


def pan14(sets=("du_essays", "en_novels"), problems=12):
    """Every other problem has one author."""
    files = {}
    for home in (f"{name}/{part}" for name in sets for part in ("train", "test")):
        for n in range(problems):
            files[f"{home}/P{n}/known01.txt"] = written(f"{home}{n}", 0)
            files[f"{home}/P{n}/known02.txt"] = written(f"{home}{n}", 1)
            files[f"{home}/P{n}/unknown.txt"] = written(f"{home}{n}{'other' * (n % 2)}", 2)
        files[f"{home}/truth.txt"] = "".join(f"P{n} {'YN'[n % 2]}\r\n" for n in range(problems))
    return files


def pan17():
    files = {}
    for problem in ("problem001", "problem002"):
        groups = [[{"document": f"{author}{n}.txt"} for n in range(4)] for author in "abcd"]
        files[f"truth/{problem}/clustering.json"] = json.dumps(groups)
        for name in (entry["document"] for group in groups for entry in group):
            files[f"{problem}/{name}"] = written(f"{problem}{name[0]}", name)
    return files


def pan24():
    files = {}
    for n in range(80):
        authors = Random(n).choices([f"{n}a", f"{n}b"], k=4)
        changes = [int(a != b) for a, b in pairwise(authors)]
        files[f"hard/train/truth-problem-{n}.json"] = json.dumps({"changes": changes})
        files[f"hard/train/problem-{n}.txt"] = "\n".join(map(written, authors, range(4), [1] * 4))
    return files


def pan18():
    files = {}
    for problem in ("problem00001", "problem00002"):
        truth = [{"unknown-text": f"u{n}.txt", "true-author": f"candidate{n}"} for n in range(4)]
        files[f"{problem}/ground-truth.json"] = json.dumps({"ground_truth": truth})
        for n in range(4):
            files[f"{problem}/unknown/u{n}.txt"] = written(f"{problem}{n}", 9, 4)
            files |= {
                f"{problem}/candidate{n}/{k}.txt": written(f"{problem}{n}", k) for k in range(3)
            }
    return files


def c50(authors=4, texts=3):
    return {
        f"{part}/Writer{author}/{n}newsML.txt": written(f"Writer{author}", f"{part}{n}")
        for part in ("C50train", "C50test")
        for author in range(authors)
        for n in range(texts)
    }


def english_novels(authors=("ash", "birch", "cedar")):
    return {
        f"{author}_{title}.txt": f"A TALE\n\nby {author.upper()}\n\n{written(author, title, 8)}"
        for author in authors
        for title in ("first", "second", "third")
    }


def federalist_body(number):
    author = "JAY" if number in JAY else "MADISON" if number in MADISON else "HAMILTON"
    return author, written(author, number, 1)


def federalist_book(heading="THE FEDERALIST.\nNo. {roman}."):
    """With Project Gutenberg's frame, contents, bylines, footnotes, and No. 70 twice."""
    parts = ["*** START OF THE PROJECT GUTENBERG EBOOK THE FEDERALIST PAPERS ***"]
    parts += ["FEDERALIST No. I. An Opening\nFEDERALIST No. II."]
    for number in sorted([*range(1, 86), 70]):
        author, body = federalist_body(number)
        parts += [heading.format(number=number, roman=TENS[number // 10] + UNITS[number % 10])]
        parts += ["A Title", author, "To the People of the State of New York:", body]
        parts += [] if number in (37, 85) else ["PUBLIUS.", f" [1] A note on {author}."]
    parts += ["*** END OF THE PROJECT GUTENBERG EBOOK THE FEDERALIST PAPERS ***", "A licence."]
    return {"pg18.txt": "\n\n".join(parts).replace("\n", "\r\n")}


def disguise(authors=("a", "bb", "c")):
    """Each writer hides as a stranger, and imitates the first writer."""
    files = {}
    for author in authors:
        files |= {f"{author}/{author}_0{n}_1.txt": written(author, n) for n in range(3)}
        files[f"{author}/{author}_obfuscation.txt"] = written("stranger", author)
        files[f"{author}/{author}_imitation_01.txt"] = written(authors[0], author)
        files[f"{author}/{author}_demographics.txt"] = "age: 30"
    return files


def stel_tables(questions=4):
    """The style is upper or lower case. Every other question has its alternatives crossed."""
    header = ["", "Anchor 1", "Anchor 2", "Alternative 1.1", "Alternative 1.2"]
    lines = ["\t".join([*header, "Correct Alternative", "ID"])]
    for n in range(questions):
        anchor, other = (written(name, n)[:60].strip() for name in ("anchor", "other"))
        alternatives = [other.upper(), other.lower()][:: -1 if n % 2 else 1]
        lines += [
            "\t".join([str(n), anchor.upper(), anchor.lower(), *alternatives, "12"[n % 2], "Q"])
        ]
    return {f"sets/{name}": "\n".join(lines) for name in stel.FILES.values()}
