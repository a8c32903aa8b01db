"""The verdicts of the report, and that a corpus's text stays text in it."""

import re
import shutil
import subprocess
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

from idiolect.evaluation.geometry import mean_pairwise_cosine, pairwise_cosine_error
from idiolect.files import write_json
from idiolect.report import decisions
from idiolect.report.claims import Estimate
from idiolect.report.contents import Contents
from idiolect.report.overview import claims_by_corpus, tally
from idiolect.report.page import write_report
from idiolect.report.stand_ins import why_stand_in
from idiolect.report.tables import read_table, write_table
from idiolect.report.typesetting import Presentation, as_latex, lay_out
from idiolect.workflow.tables import Exhibits, read_published
from support.exhibits import CLAIMS, FINDINGS
from support.project import ROOT, planned

HOSTILE = '=<script>alert(1)</script> {{ 7*7 }} \\input{x} 5% $ & "Ωμέγα" «þ» → 😀 ^^M'


def table(column, rows, reach=0.02):
    """Each row is its labels and its figure."""
    records = [
        {"corpus": "c", "model": "m", "note": "", **labels, column: value}
        | {f"{column}_low": value - reach, f"{column}_high": value + reach}
        for labels, value in rows
    ]
    return pd.DataFrame(records).fillna("").astype(str)


def decide(claim, rows, corpus):
    records = [] if rows is None else rows.to_dict("records")
    return decisions.decide(claim, [row for row in records if row["corpus"] == corpus])


def verdict_of(word, rows):
    (claim,) = [claim for claim in CLAIMS if word in claim.title]
    return decide(claim, rows, "c").verdict


def test_a_difference_by_hand():
    difference = Estimate(0.8, 0.77, 0.83) - Estimate(0.6, 0.56, 0.64)
    assert (difference.value, difference.low, difference.high) == pytest.approx((0.2, 0.15, 0.25))


@pytest.mark.parametrize(
    ("whole", "tokens", "expected"),
    [
        (0.8, 0.73, "supported"),
        (0.8, 0.71, "too small to tell"),
        (0.8, 0.67, "contradicted"),
        (0.51, 0.4, "too small to tell"),  # the model has not learnt
    ],
)
def test_order_matters_little_if_two_thirds_of_the_gain_are_kept(whole, tokens, expected):
    rows = {"nothing": whole, "tokens": tokens, "sentences": whole}
    assert (
        verdict_of("Order", table("auc", [({"permuted": k}, v) for k, v in rows.items()]))
        == expected
    )


@pytest.mark.parametrize("tokens", [0.8, 0.5])
def test_a_bag_of_tokens_decides_nothing_about_order_or_shifts(tokens):
    def ordering(model, reads_order, tokens):
        rows = {"nothing": 0.8, "tokens": tokens, "sentences": 0.8}
        labels = {"model": model, "reads_order": reads_order}
        return table("auc", [(labels | {"permuted": k}, v) for k, v in rows.items()])

    bag = ordering("static", False, tokens)
    assert verdict_of("Order", bag) == "not run"
    assert verdict_of("Order", pd.concat([bag, ordering("lstm", True, 0.55)])) == "contradicted"
    shifts = varied("shift", "cosine", random=0.2, a=0.6).assign(reads_order="False")
    assert verdict_of("compose", shifts) == "not run"


def probes(attribute, shuffled=0.5, **scores):
    rows = [
        ({"attribute": attribute, "classifier": name.replace("_", "-"), "split": split}, value)
        for name, score in ({"random": 0.5} | scores).items()
        for split, value in {
            "by author": score,
            "by author and item": score,
            "shuffled": shuffled,
        }.items()
    ]
    return table("f1", rows)


def ses(shuffled=0.5, **changes):
    scores = {"frozen": 0.7, "frozen_masked": 0.6, "tfidf_function": 0.6} | changes
    return probes("ses", shuffled, **scores)


def varied(key, column, **values):
    return table(
        column, [({key: name.replace("_", "-"), "authors": 900}, v) for name, v in values.items()]
    )


RIVALS = dict.fromkeys(["glad", "fvd", "adhominem", "sbert", "roberta_concat", "bert_concat"], 0.7)
TOKENISERS = dict.fromkeys(["word_30k", "word_50k", "bert_cased"], 0.7)
PROBES = dict.fromkeys(["tfidf", "stylometric", "finetuned"], 0.7)


def verification(**changes):
    return varied("model", "auc", **RIVALS | {"sroberta": 0.8, "static": 0.9} | changes)


def thirds(**changes):
    rows = [
        ({"measure": measure, "third": third}, changes.get(f"{measure}_{third}", usual))
        for measure in ("consistency", "distinctiveness")
        for third, usual in {"random": 0.8, "high": 0.8, "moderate": 0.8, "low": 0.7}.items()
    ]
    return table("auc", rows)


def graded(cosine=0.9, length=0.2):
    lengths = varied("shift", "added_length", random=0.06, a=0.2, b=length)
    return varied("shift", "cosine", random=0.7, a=0.9, b=cosine).merge(lengths)


@pytest.mark.parametrize(
    ("word", "for_it", "against_it"),
    [
        *(("Siamese", verification(), verification(**{rival: 0.9})) for rival in RIVALS),
        *(
            (
                "suffice",
                varied("words", "auc", all=0.9, function=0.85, content=0.85),
                varied("words", "auc", **{"all": 0.9, "function": 0.85, "content": 0.85, own: 0.7}),
            )
            for own in ("function", "content")
        ),
        (
            "tokeniser",
            *(varied("tokenizer", "auc", roberta=own, **TOKENISERS) for own in (0.8, 0.6)),
        ),
        ("train worse", thirds(), thirds(consistency_low=0.9)),
        ("train worse", thirds(), thirds(distinctiveness_high=0.6)),
        ("further", graded(), graded(cosine=0.6)),
        ("further", graded(), graded(length=0.01)),
        *(
            (
                "fades",
                *(probes("domain", **PROBES | {rival: own}, frozen=0.62) for own in (0.7, 0.56)),
            )
            for rival in PROBES
        ),
        ("are distinctive", *(table("distinctiveness", [({}, own)]) for own in (0.8, 0.6))),
        ("are consistent", *(table("excess", [({}, own)]) for own in (0.4, 0.1))),
        ("independent", *(table("spearman", [({}, own)]) for own in (0.1, -0.25))),
        ("compose", *(varied("shift", "cosine", random=0.2, a=0.6, b=own) for own in (0.5, 0.1))),
        *(
            ("status", ses(), ses(**{probe: 0.5}))
            for probe in ("frozen", "frozen_masked", "tfidf_function")
        ),
        ("halves", *(varied("method", "top_1", fused=0.99, pv_dm=own) for own in (0.9, 0.5))),
        ("stable", *(varied("method", "top_1", pv_dm=own) for own in (0.8, 0.5))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_claim_can_go_either_way(word, for_it, against_it):
    verdicts = [verdict_of(word, rows) for rows in (for_it, against_it, None, for_it[:0])]
    assert verdicts == ["supported", "contradicted", "not run", "not run"]


def test_a_probe_that_has_not_learnt_contradicts_nothing():
    rows = probes("domain", **PROBES | {"finetuned": 0.5}, frozen=0.62)
    assert verdict_of("fades", rows) == "too small to tell"


def test_a_probe_has_not_learnt_just_because_its_control_predicts_one_group():
    rows = probes("domain", shuffled=0.2, **PROBES | {"finetuned": 0.4}, frozen=0.62)
    assert verdict_of("fades", rows) == "too small to tell"
    assert verdict_of("status", ses(shuffled=0.33, frozen=0.52)) == "too small to tell"


def test_ses_is_not_supported_without_its_controls_and_says_how_much_is_topic():
    assert verdict_of("status", probes("ses", frozen=0.9)) == "too small to tell"
    (claim,) = [claim for claim in CLAIMS if "status" in claim.title]
    decision = decide(claim, ses(frozen_masked=0.55), "c")
    assert decision.headline == [0.7, 0.55, 0.6]
    assert (
        "topic and items give 75% (95% interval 61% to 89%) of the model's lead"
        in decision.remarks[-1]
    )


CONSISTENT, HALVES = (
    next(claim for claim in CLAIMS if word in claim.title) for word in ("are consistent", "halves")
)
FULL_SIZE = {"model": "sroberta", "train_pairs": "400000"}


@pytest.mark.parametrize(
    ("claim", "changes", "reason"),
    [
        (CONSISTENT, {}, None),
        (CONSISTENT, {"note": "shrunken: 2 of 12 layers"}, "sroberta is truncated to 2 of 12"),
        (CONSISTENT, {"model": "static"}, "static is not the paper's model"),
        (CONSISTENT, {"train_pairs": "2880"}, "sroberta trained on 2,880 pairs"),
        (CONSISTENT, {"note": "simulated data"}, "the data are simulated"),
        (HALVES, {}, None),
        (HALVES, {"median_words": "250"}, "a fingerprint has about 250 words"),
        (HALVES, {"authors": "20"}, "there are 20 authors"),
    ],
)
def test_a_stand_in_neither_supports_nor_contradicts_a_paper(claim, changes, reason):
    column, labels = "excess", FULL_SIZE
    if claim is HALVES:
        column, labels = "top_1", {"method": "pv-dm", "authors": "4000", "median_words": "9000"}
    found = [
        decisions.decide(claim, rows.to_dict("records"), other_models=["static"])
        for value in (0.95, 0.05)
        for rows in [table(column, [(labels | changes, value)])]
    ]
    own = ["supported", "contradicted"]
    stand_in = ["holds in a stand-in", "fails in a stand-in"]
    assert [decision.verdict for decision in found] == (stand_in if reason else own)
    assert [why[: len(reason)] for why in found[0].stand_in] == ([reason] if reason else [])


def test_beating_a_truncated_rival_does_not_support_the_paper():
    rows = verification().assign(train_pairs="400000")
    assert verdict_of("Siamese", rows) == "supported"
    rows.loc[rows.model == "sbert", "note"] = "shrunken: 1 of 12 layers"
    assert verdict_of("Siamese", rows) == "holds in a stand-in"


def test_only_the_papers_recipes_and_encoders_are_the_papers_models():
    models = {"mine": {"encoder": "distilbert/distilroberta-base"}, "tokengram": None}
    study = planned(
        {"study": "paper", "models": models, "tokenizers": {"x": {"recipe": "tokengram"}}}
    )
    others = set(Exhibits(study).other_models())
    assert others >= {"mine", "static", "contrastive", "tokengram"}
    assert not others & {"sroberta", "sbert", "sroberta.tokens", "lstm", "lstm-roberta"}


def test_stand_ins_are_counted_apart_and_never_outvote_the_papers_own_experiment():
    def on_corpora(*verdicts):
        return {
            str(n): decisions.Decision(verdict, [], [], [why] if why else [], "m", [0.5, 0.25])
            for n, (verdict, why) in enumerate(verdicts)
        }

    holds, fails = (("holds in a stand-in", "small"), ("fails in a stand-in", "small"))
    simulated, undecided = (
        ("holds in a stand-in", "the data are simulated"),
        ("too small to tell", ""),
    )
    found = [
        (CONSISTENT, on_corpora(*verdicts))
        for verdicts in [
            [("supported", ""), fails],
            [fails, undecided],
            [fails, simulated],
            [holds, fails],
            [simulated, ("not run", "")],
            [simulated, undecided],
        ]
    ]
    assert tally(found) == (
        "Of the papers' 6 claims: 1 supported, 1 too small to tell, 4 decided only for a stand-in. "
        "A stand-in has another model or far less data than the paper, so it neither supports nor "
        "contradicts the paper. For the stand-ins: 2 fail, 1 holds on one corpus and fails on "
        "another, 1 holds on simulated data."
    )
    assert claims_by_corpus(found, ["1"]).rows[0][2:] == [
        "0.4",
        "fails in a stand-in: 0.500 / 0.250 (m)",
    ]


def test_a_model_that_only_guesses_finds_no_author_distinctive():
    (claim,) = [claim for claim in CLAIMS if "are distinctive" in claim.title]
    rows = table("distinctiveness", [({}, 0.9)]).to_dict("records")
    for auc, expected in {0.51: "too small to tell", 0.7: "supported"}.items():
        table_1 = varied("model", "auc", m=auc, other=0.9).to_dict("records")
        assert decisions.decide(claim, rows, table_1=table_1).verdict == expected


def test_a_claim_is_not_supported_without_the_papers_rivals():
    alone = decide(CLAIMS[0], varied("model", "auc", sroberta=0.8, glad=0.7), "c")
    assert alone.verdict == "too small to tell"
    assert "without sbert, roberta-concat and bert-concat" in alone.remarks[-1]
    assert verdict_of("Siamese", varied("model", "auc", sroberta=0.6, glad=0.7)) == "contradicted"
    assert verdict_of("tokeniser", varied("tokenizer", "auc", **TOKENISERS)) == "not run"


@pytest.mark.parametrize("word", ["Siamese", "Order", "suffice", "tokeniser", "worse", "further"])
def test_the_papers_own_figures_support_its_claim(word):
    (claim,) = [claim for claim in CLAIMS if word in claim.title]
    rows = {}
    for line in read_published(ROOT / "config/published.csv")[claim.tables[0]]:
        labels = dict(condition.split("=") for condition in line["rows"].split(";"))
        if line["corpus"] == "amazon" and (word == "Siamese" or labels.get("model") != "sbert"):
            figure = {line["column"] + end: line["value"] for end in ("", "_low", "_high")}
            rows.setdefault(line["rows"], {"corpus": "c", "note": ""} | labels).update(figure)
    decision = decide(claim, pd.DataFrame(rows.values()).fillna(""), "c")
    assert decision.verdict == "supported"
    assert " / ".join(f"{value:.3f}" for value in decision.headline) == claim.published


def test_a_mistake_in_a_rule_is_not_taken_for_a_missing_row():
    with pytest.raises(KeyError, match="auc_low"):
        verdict_of("Siamese", verification().drop(columns="auc_low"))
    with pytest.raises(IndexError):
        decide(replace(CLAIMS[0], tests=lambda rows: iter([rows[99]])), verification(), "c")


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.title)
def test_rows_that_were_not_run_give_their_reason(claim):
    labels = {"model": "sroberta", "method": "pv-dm", "shift": "random", "attribute": claim.about}
    rows = pd.DataFrame([labels | {"corpus": "c", "note": "not run: too few authors"}])
    finding = decide(claim, rows, "c")
    assert (finding.verdict, finding.remarks) == ("not run", ["too few authors"])


def test_the_error_of_a_mean_cosine_is_the_jackknifes():
    offsets = np.random.default_rng(0).normal(0.5, 1, (12, 5))
    without = [mean_pairwise_cosine(np.delete(offsets, row, axis=0)) for row in range(12)]
    assert pairwise_cosine_error(offsets) == pytest.approx(np.std(without) * 11**0.5)


def hostile_table(path):
    row = {"corpus": HOSTILE, "authors": 1, "texts": 2, "pairs": 3, "text": HOSTILE, "note": ""}
    write_table(pd.DataFrame([row]), path)
    return path


def test_the_page_needs_no_other_file_and_runs_none_of_the_corpus(tmp_path):
    job = {"seconds": 150, "peak_mb": 9, "hardware": "abacus", "versions": {"numpy": "2"}}
    write_json(tmp_path / "logs/read_source/a.json", job | {"inputs": {HOSTILE: "c0ffee"}})
    run = dict.fromkeys(["study", "summary", "seed", "code", "snakemake", "config"], HOSTILE)
    tables = {hostile_table(tmp_path / "pairs.csv"): Presentation(HOSTILE)}
    effect = {"effect": 1, "effect_low": 0.5, "effect_high": 2, "kind": "word"}
    auc = {"auc": 0.8, "auc_low": 0.7, "auc_high": 0.9, "test_authors": 9}
    for name, row in {
        "group_differences": dict.fromkeys(["attribute", "group", "uses_more"], HOSTILE) | effect,
        "verification": {"model": HOSTILE} | auc,
    }.items():
        write_table(pd.DataFrame([{"corpus": HOSTILE, "note": ""} | row]), tmp_path / f"{name}.csv")
        tables[tmp_path / f"{name}.csv"] = Presentation(HOSTILE)
    contents = Contents(tables, [], {}, CLAIMS, FINDINGS)
    write_report(contents, tmp_path / "logs", run, tmp_path / "page")
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed((tmp_path / "page").read_text())
    assert not {"script", "link", "iframe"} & {tag for tag, _ in tags}
    targets = {f"#{own['id']}" for _, own in tags if "id" in own}
    assert {own["href"] for _, own in tags if "href" in own} <= targets
    assert {HOSTILE, "c0ffee", "2.5 min"} <= set(texts)
    assert f"{HOSTILE}: “{HOSTILE}”" in texts


@pytest.fixture
def small_study(tmp_path):
    """Its best model is whole, and a truncated one comes second."""
    table_1 = verification(untrained=0.6).assign(test_authors="80")
    table_1.loc[table_1.model.isin(["sroberta", "untrained"]), "note"] = "shrunken: 2 of 12 layers"
    tables = {
        "pairs": pd.DataFrame([{"corpus": "c", "authors": 1, "texts": 2, "note": ""}]),
        "verification": table_1,
        "word_classes": varied("words", "auc", all=0.9, function=0.8, content=0.8).assign(
            model="static"
        ),
    }
    for name, rows in tables.items():
        write_table(rows, tmp_path / f"{name}.csv")
    shown = {tmp_path / f"{name}.csv": Presentation("A table.") for name in tables}
    descriptions = {name: f"what {name} is" for name in table_1.model}
    contents = Contents(shown, [], {}, CLAIMS, FINDINGS, (), descriptions)
    run = dict.fromkeys(["study", "summary", "seed", "code", "snakemake", "config"], "")
    write_report(contents, tmp_path / "logs", run, tmp_path / "page")
    return contents, (tmp_path / "page").read_text()


def test_a_model_is_explained_where_it_first_appears(small_study):
    contents, page = small_study
    best, words, *_ = contents.as_text().splitlines()
    assert "is “static” (what static is). It scores" in best
    assert "“static” has an AUC" in words
    opening, claims = page.split('<h2 id="claims">')
    first_card = opening.split("</section>")[0]
    assert all(f"what {name} is" in first_card for name in ("sroberta", "untrained"))
    assert "bert-concat" in claims
    assert "what bert-concat is" in opening


def test_a_caveat_stays_with_the_models_that_it_is_about(small_study):
    contents, page = small_study
    assert "truncated" not in contents.as_text()
    assert "In the chart: “sroberta” and “untrained” are truncated to 2 of 12 layers." in page
    rows = [{"method": "fused", "note": "simulated data; encoder: e; shrunken: 1 of 6 layers"}]
    expected = ["The data are simulated.", "“fused” is truncated to 1 of 6 layers."]
    assert decisions.caveats(rows) == expected


def test_models_that_are_cut_alike_are_named_together():
    cuts = {"sroberta": 1, "sbert": 1, "bert-concat": 2}
    rows = [{"model": name, "note": f"shrunken: {n} of 12 layers"} for name, n in cuts.items()]
    assert why_stand_in(CONSISTENT.paper, rows) == [
        "sroberta and sbert are truncated to 1 of 12 layers",
        "bert-concat is truncated to 2 of 12 layers",
    ]


def test_every_chart_has_a_key_to_what_it_draws_and_to_nothing_else(small_study):
    charts = re.findall(r'<figure class="chart">(.*?)<figcaption>(.*?)</fig', small_study[1], re.S)
    for mark, word in {"faint": "grey: ", "needed": "shaded: ", "level": "</svg> guessing"}.items():
        drawn = [f'class="{mark}"' in chart for chart, _ in charts]
        assert set(drawn) == {True, False}
        assert drawn == [word in key for _, key in charts]


def test_the_list_of_claims_has_as_many_as_it_says(small_study):
    page = small_study[1]
    items = re.findall(
        r"<li>.*?</li>", page.split('<ol class="claims">')[1].split("</ol>")[0], re.S
    )
    assert f"papers&#39; {len(items)} claims" in page
    tested = [str(number) for number, item in enumerate(items, 1) if "not run" not in item]
    assert re.findall(r'<h3 id="claim-(\d+)">\1\. ', page) == tested
    assert len(tested) == 2


@pytest.mark.parametrize("engine", ["pdflatex", "lualatex"])
def test_a_table_compiles_whatever_it_holds(tmp_path, engine):
    if not shutil.which(engine):
        pytest.skip(f"{engine} is not installed")
    latex = as_latex(
        lay_out(read_table(hostile_table(tmp_path / "pairs.csv")), Presentation("Pairs.")), "pairs"
    )
    packages = latex.splitlines()[0].removeprefix("% Needs ")
    document = rf"\documentclass{{article}}{packages}\begin{{document}}{latex}\end{{document}}"
    (tmp_path / "paper.tex").write_text(document)
    command = [engine, "-halt-on-error", "-no-shell-escape", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout


def test_a_better_fingerprint_is_shown_and_does_not_decide():
    rows = [("pv-dm", "0.5", "0.4", "0.6"), ("fused", "0.95", "0.9", "0.99")]
    table = pd.DataFrame(rows, columns=["method", "top_1", "top_1_low", "top_1_high"])
    table = table.assign(corpus="posts", authors="100", note="")
    finding = decide(CLAIMS[-1], table, "posts")
    assert finding.verdict == "contradicted"
    fused = finding.tests[1]
    assert (str(fused.estimate), fused.needs) == ("0.950 [0.900, 0.990]", "(for comparison)")
    swapped = table.assign(method=["fused", "pv-dm"])
    assert decide(CLAIMS[-1], swapped, "posts").verdict == "supported"
