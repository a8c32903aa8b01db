"""Which trainings a study's experiments ask for."""

import pytest

from idiolect.errors import IdiolectError
from idiolect.experiments.calibration import calibrated
from idiolect.experiments.idiolects import compared
from idiolect.experiments.population import mapped, measured
from support.project import planned

SROBERTA_ALONE = {"analysed": {"ablated": ["sroberta"]}}


def runs(study, table):
    rows = study.score_rows(table)
    return [row.run for corpus, row in rows if corpus in ("amazon", "mail") and row.seed == 1]


def test_identical_runs_are_trained_once():
    study = planned(
        {
            "study": "paper",
            "sweep": [{"alpha": 30}, {"alpha": 5}, {"alpha": 5.0}, {"view": "tokens"}],
        }
    )
    own, alpha, view = runs(study, "hyperparameters")
    assert (own, view) == ("sroberta", "sroberta.tokens")
    assert study.models[alpha].settings == study.models[own].settings | {"alpha": 5}
    assert runs(study, "word_classes")[:3] == ["sroberta", "sroberta.function", "sroberta.content"]
    assert len(set(runs(study, "partitions"))) == 7


def test_shortened_retrainings_get_a_reference_of_their_own_size():
    study = planned({"study": "paper", "retraining": {"max_pairs": 50}, **SROBERTA_ALONE})
    assert runs(study, "ordering")[0] == runs(study, "hyperparameters")[0] == "sroberta.reference"
    for table in ("ordering", "word_classes", "partitions", "hyperparameters"):
        models = [study.models[run] for run in runs(study, table)]
        assert {(model.settings["max_pairs"], model.seeded_as) for model in models} == {
            (50, "sroberta")
        }
    assert study.models["sroberta"].settings["max_pairs"] is None


def test_only_the_masking_perturbations_depend_on_the_function_words(tmp_path):
    (tmp_path / "words.txt").write_text("der die das")
    usual, german = planned({}), planned({"function_words": str(tmp_path / "words.txt")})
    changed = {name for name, model in usual.models.items() if model != german.models[name]}
    assert changed == {f"{m}.{w}" for m in ("static", "tokengram") for w in ("function", "content")}
    assert german.models["static.content"].settings["function_words"] == ["das", "der", "die"]


def test_a_removed_model_leaves_its_experiments_and_takes_its_borrowers():
    study = planned({"study": "paper", "models": {"sbert": None}, "tokenizers": {"roberta": None}})
    assert not [name for name in study.models if name.startswith(("sbert", "bert"))]
    assert compared(study.corpora["amazon"].plan) == ["sroberta", "lstm-bert-uncased"]


def test_concat_takes_its_models_schedule_but_not_its_loss():
    given = {"sbert": {"learning_rate": 0.1, "epochs": 9}, "bert-concat": {"epochs": 2}}
    settings = planned({"models": given}).models["bert-concat"].settings
    assert (settings["learning_rate"], settings["epochs"]) == (0.1, 2)
    assert "bert-base-uncased" in settings["encoder"]
    assert "alpha" not in settings


@pytest.mark.parametrize("model", ["contrastive", "static", "ngram", "tokengram"])
def test_a_new_model_can_be_the_analysed_one(model):
    analysed = {"model": model, "ablated": [model], "compared": ["sroberta"], "retrained": None}
    sweep = [{"alpha": 5}, {"max_tokens": 50}]
    study = planned({"analysed": analysed, "sweep": sweep, "retraining": {"max_pairs": 192}})
    for table, size in {"ordering": 3, "partitions": 7, "hyperparameters": 2}.items():
        models = [study.models[run] for run in set(runs(study, table))]
        assert [(own.recipe, own.settings["max_pairs"]) for own in models] == [(model, 192)] * size
    assert study.corpora["mail"].plan.planner.encoder_of(model).settings["layers"] == 1


def test_only_quick_models_get_further_seeds_each_with_its_own_pairs():
    analysed = {"ablated": ["sroberta", "static"], "retrained": "static"}
    study = planned({"study": "paper", "analysed": analysed})
    rows = [row for corpus, row in study.score_rows("word_classes") if corpus == "amazon"]
    assert [row.seed for row in rows] == [1, 1, 1] + [1, 2, 3] * 3
    seeds = [study.models[row.run] for row in rows[-3:]]
    assert [model.partition for model in seeds] == [None, "seed-2/all", "seed-3/all"]
    assert len({model.seeded_as for model in seeds}) == 3
    assert study.models["static.consistency-low.seed-2"].partition == "seed-2/consistency-low"
    assert {row.seed for _, row in study.score_rows("verification")} == {1}


def test_each_corpus_may_analyse_its_own_model():
    study = planned({"study": "paper", "corpora": {"reddit": {"analysed": {"model": "static"}}}})
    assert [corpus.plan.analysed for corpus in study.corpora.values()][:2] == ["sroberta", "static"]


def test_a_fingerprint_method_leaves_with_its_encoder_and_a_wrong_one_is_refused():
    corpus = planned({"models": {"static": None}}).corpora["mail"].plan
    assert [labels["method"] for labels in measured(corpus)] == ["pv-dm", "glove", "tfidf"]
    assert mapped(corpus) == [{"method": "pv-dm"}]
    with pytest.raises(IdiolectError, match=r"fingerprints.methods' is 'mean-glad'"):
        planned({"fingerprints": {"methods": ["mean-sroberta", "mean-glad"]}})


def test_calibration_trains_no_model_that_a_corpus_left_out():
    own = {"models": ["static"], "experiments": ["calibration"]}
    study = planned({"study": "paper", "corpora": {"blogs": own}})
    blogs = study.corpora["blogs"].plan
    assert [labels["model"] for labels in calibrated(blogs)] == ["static", "static.casework"]
    recommended = study.models["static.casework"].settings
    assert recommended == study.models["static"].settings | {"layout": "ignored"}
