"""Calling the command line within the test's own process."""

import csv
import gc
import io
import json
import logging
import re
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from random import Random

from idiolect.cli.main import main
from idiolect.corpus.simulated import products, reviews, write_text
from idiolect.jobs import logged_to

GREEK = " ".join(
    Random(0).choices(
        ["και", "το", "να", "του", "η", "της", "με", "που", "την", "από", "για", "τα"], k=99
    )
)


def call(*arguments, status=0):
    """Standard output or, where it should fail, the one message."""
    output, errors, ended = io.StringIO(), io.StringIO(), 0
    handlers = logging.root.handlers[:]
    logging.root.handlers.clear()
    with redirect_stdout(output), redirect_stderr(errors):
        try:
            main([*map(str, arguments)])
        except SystemExit as stop:
            ended = stop.code
        finally:
            logging.root.handlers[:] = handlers
    assert ended == status, errors.getvalue()
    return errors.getvalue().splitlines()[-1] if status else output.getvalue()


@contextmanager
def job_logged_to(log):
    """As a workflow's script does, without keeping this process's logging and collector so."""
    log.parent.mkdir(parents=True, exist_ok=True)
    handlers, thresholds = logging.root.handlers[:], gc.get_threshold()
    logging.root.handlers.clear()
    try:
        with logged_to(str(log)):
            yield
    finally:
        logging.root.handlers[:] = handlers
        gc.set_threshold(*thresholds)
        gc.unfreeze()


def result_of(*arguments):
    return json.loads(call(*arguments, "--json"))


def write_post(author, topic, random):
    """With one way to end a sentence, so that only the choice of words tells authors apart."""
    return re.sub(r"[.!]+", ".", write_text(author, topic, random))


def write_posts(path, authors, each=6):
    """Simulated posts by the authors of these numbers, over three years and two forums."""
    random = Random(1)
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["user", "created_at", "forum", "team", "body"])
        for author in authors:
            for post in range(each):
                about = f"{2020 + post * 3 // each}-03-04", f"f{post % 2}", "xy"[author % 2]
                table.writerow([f"name{author}", *about, write_post(author, post % 2, random)])
    return path


def write_reviews(path, authors):
    """Simulated reviews as a table of hotels, in which wealth sets the prices and the words."""
    random = Random(1)
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["author", "city", "hotel", "rate", "text"])
        for topic, city in enumerate(["Bonn", "Bern"]):
            prices = {product["asin"]: product["price"] for product in products(topic)}
            for review in reviews(topic, authors, random):
                hotel = review["asin"]
                table.writerow(
                    [review["reviewerID"], city, hotel, prices[hotel], review["reviewText"]]
                )
    return path


def text_by(author, seed=0, posts=1):
    random = Random(seed)
    return "\n".join(write_post(author, 0, random) for _ in range(posts))
