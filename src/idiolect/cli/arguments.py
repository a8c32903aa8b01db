"""Every subcommand's arguments."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from pathlib import Path
from typing import Any

from idiolect.corpus.formats.registry import FORMATS

FIELDS = ("author", "text", "domain", "time", "thread")
CORPUS = "a table, a folder for each author, the export of a chat or a site, or a known dump"
MODEL = (
    "a folder from `idiolect train` or a study's calibrated/; or a method that needs no training: "
    "auto (the best), delta, svm, impostors or lambdag"
)


def _count(written: str) -> int:
    if not written.isdigit():
        raise ArgumentTypeError(f"{written!r} is not a whole number")
    return int(written)


def _share(written: str) -> float:
    if not 0 < float(written) < 1:
        raise ArgumentTypeError("it should lie between 0 and 1")
    return float(written)


def _setting(written: str) -> tuple[str, object]:
    import yaml  # here, so that --help need not wait for it

    try:
        key, value = written.split("=", 1)
        return key, yaml.safe_load(value)
    except (ValueError, yaml.YAMLError):
        raise ArgumentTypeError("--set takes KEY=VALUE, as in --set words=300.") from None


def _settings(command: ArgumentParser, whose: str = "of a method that needs no training") -> None:
    command.add_argument(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help=f"a setting {whose}",
    )


def _reading(command: ArgumentParser) -> None:
    group = command.add_argument_group("reading the corpus")
    group.add_argument("--format", choices=sorted(FORMATS), help="if it is not recognised")
    for field in FIELDS:
        none = "" if field in ("author", "text") else "; `none` for none"
        group.add_argument(f"--{field}-column", metavar="NAME", help=f"if not a usual name{none}")
    group.add_argument(
        "--date-order", choices=["dmy", "mdy", "ymd"], help="for dates like 01/02/2024"
    )
    group.add_argument("--encoding", help="if the one that is found is wrong")


def reading_options(given: Namespace) -> dict[str, Any]:
    names = ["format", "date_order", "encoding", *(f"{field}_column" for field in FIELDS)]
    return {name: getattr(given, name) for name in names}


def _shaping(command: ArgumentParser) -> None:
    _reading(command)
    group = command.add_argument_group("what is learnt from (the defaults suit the corpus)")
    group.add_argument("--min-words", type=_count, metavar="N", help="in a text; 50 by default")
    group.add_argument("--window-words", type=_count, metavar="N", help="cut long texts; 0: never")
    group.add_argument("--join-short", action=BooleanOptionalAction, help="up to --min-words")
    group.add_argument("--encoder", help="a name on the Hugging Face Hub, or a folder")
    group.add_argument("--seed", type=_count)


def _against_others(command: ArgumentParser) -> None:
    command.add_argument(
        "--reference",
        type=Path,
        help="other writers in the case's register, or solved problems, to calibrate on",
    )
    command.add_argument(
        "--genres",
        nargs=2,
        metavar=("KNOWN", "QUESTIONED"),
        help="each side's genre, as the reference's `genre` column names them",
    )
    command.add_argument(
        "--mask",
        choices=["posnoise", "frequent"],
        help="with --reference, hide content words: by part of speech (English), or all rare ones",
    )


def _case_report(command: ArgumentParser) -> None:
    group = command.add_argument_group("the case report")
    group.add_argument("--report", type=Path, metavar="FILE.html", help="write the case as a page")
    group.add_argument("--case-number", default="", metavar="TEXT", help="for the page's head")
    group.add_argument("--examiner", default="", metavar="NAME", help="who will sign the page")


def _parsers() -> tuple[ArgumentParser, dict[str, ArgumentParser]]:
    parser = ArgumentParser("idiolect", description="The study of individual writing style.")
    choices, commands = parser.add_subparsers(dest="command", required=True), {}

    def command(name: str, purpose: str, *positionals: str) -> ArgumentParser:
        added = choices.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        for positional in positionals:
            meaning = {"model": MODEL, "corpus": CORPUS}.get(
                positional, "PAN's JSON Lines, or its older text file"
            )
            added.add_argument(positional, type=Path, metavar=positional.upper(), help=meaning)
        added.add_argument("--json", action="store_true", help="print the result as JSON")
        commands[name] = added
        return added

    run = command("run", "Run a study in this directory. Other arguments go to Snakemake.")
    run.add_argument("--corpus", type=Path, help=f"{CORPUS}; without one, the demo runs")
    run.add_argument("--configfile", type=Path, action="append", default=[], help="settings")
    run.add_argument("--show-names", action="store_true", help="in tables, in place of numbers")
    _shaping(run)
    ses = run.add_argument_group("probing socioeconomic status (SES) in a table of reviews")
    ses.add_argument("--item-column", metavar="NAME", help="what each text reviews")
    ses.add_argument("--price-column", metavar="NAME", help="the price of that item")

    inspect = command("inspect", "Show how a corpus is read.", "corpus")
    inspect.add_argument("--export", type=Path, metavar="FILE.csv", help="write the cleaned texts")
    _reading(inspect)

    train = command("train", "Train, test and calibrate one model.", "corpus")
    train.add_argument("--model", default="static", help="static (default), ..., or your module")
    train.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    train.add_argument("--force", action="store_true", help="replace the model that is in DIR")
    _settings(train, "of the model")
    _shaping(train)

    embed = command("embed", "Write a vector for each text of a corpus.", "model", "corpus")
    embed.add_argument("-o", "--output", type=Path, required=True, metavar="FILE.parquet")
    _settings(embed)
    _reading(embed)

    export = command("export", "Write a folder that sentence-transformers loads.", "model")
    export.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")

    verify = command("verify", "Weigh whether two sides have one author.", "model")
    verify.add_argument("sides", type=Path, nargs="*", metavar="A B", help="files or folders")
    for side in "ab":
        verify.add_argument(f"-{side}", type=Path, nargs="+", metavar="FILE", help="one side")
    verify.add_argument("--explain", action="store_true", help="show the words that mattered")
    verify.add_argument(
        "--pairs", type=Path, help="PAN's pairs.jsonl or folder of problems, in place of two sides"
    )
    verify.add_argument("-o", "--output", type=Path, help="the answers to --pairs")
    _case_report(verify)
    _against_others(verify)
    _settings(verify)
    _reading(verify)

    attribute = command("attribute", "Rank the authors who may have written a text.", "model")
    attribute.add_argument("questioned", type=Path, nargs="+", help="each a file, or a folder")
    attribute.add_argument("--known", type=Path, required=True, metavar="CORPUS", help=CORPUS)
    attribute.add_argument(
        "--false-accepts", type=_share, default=0.05, metavar="RATE", help="0.05 by default"
    )
    attribute.add_argument(
        "--closed", action="store_true", help="the author is one of the known: name the best"
    )
    attribute.add_argument("--top", type=_count, default=5, help="candidates to list")
    _case_report(attribute)
    _against_others(attribute)
    _settings(attribute)
    _reading(attribute)

    link = command("link", "Find the accounts that have one writer.", "model", "corpus")
    link.add_argument(
        "--reference", type=Path, help="other writers, if the accounts have one text each"
    )
    link.add_argument(
        "--top", type=_count, default=100, metavar="N", help="links to list; 100 by default"
    )
    link.add_argument(
        "--share", type=_share, help="of all pairs that have one writer; estimated by default"
    )
    link.add_argument("-o", "--output", type=Path, metavar="DIR", help="write tables and a page")
    link.add_argument("--show-names", action="store_true", help="on the page, in place of numbers")
    _reading(link)

    changes = command("changes", "Find where the author of a document changes.", "model")
    changes.add_argument("documents", type=Path, nargs="+", metavar="DOCUMENT")
    changes.add_argument(
        "--reference", type=Path, help="other writers' texts, or PAN's solved problems"
    )
    changes.add_argument("--report", type=Path, metavar="FILE.html", help="write them as a page")
    _reading(changes)

    explore = command("explore", "Draw a corpus's trees, map and accuracy on one page.", "corpus")
    explore.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    explore.add_argument(
        "--method",
        default="auto",
        metavar="NAME",
        help="auto (default), delta, svm, impostors, lambdag, or a model's folder",
    )
    explore.add_argument(
        "--questioned",
        type=Path,
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help="texts to place and attribute; a folder stands for each of its files",
    )
    explore.add_argument(
        "--sample-words", type=_count, metavar="N", help="join shorter texts up to N; 0: never"
    )
    explore.add_argument(
        "--max-documents", type=_count, default=3000, metavar="N", help="3000 by default"
    )
    explore.add_argument(
        "--colour-by", "--color-by", metavar="COLUMN", help="of the corpus or of its metadata"
    )
    explore.add_argument(
        "--zeta",
        nargs=2,
        metavar=("A", "B"),
        help="contrast the words of two authors, or of two values of --colour-by",
    )
    explore.add_argument(
        "--work-column", metavar="NAME", help="says which texts are one work; `work` by default"
    )
    _settings(
        explore,
        "of the figures or the method: words=300, distance=cosine|burrows|eder|minmax, "
        "linkage=ward|average, culling=50, unit=characters, ngram=3, sample_size=5000, ...",
    )
    _reading(explore)

    profile = command("profile", "Describe authors against their corpus.", "model", "corpus")
    profile.add_argument("--author", metavar="NAME", help="one author in full")
    _settings(profile)
    _reading(profile)

    command("evaluate", "Score answers with PAN's measures.", "answers", "truth")
    return parser, commands


def parse(arguments: list[str]) -> Namespace:
    parser, commands = _parsers()
    if not arguments or arguments[0] not in commands:
        return parser.parse_args(arguments or ["--help"])
    name, *rest = arguments
    if name == "run":
        given, others = commands[name].parse_known_args(rest)
        return Namespace(**vars(given), command=name, snakemake=others)
    return commands[name].parse_intermixed_args(rest, Namespace(command=name))
