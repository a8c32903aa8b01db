from pathlib import Path

import pytest

from idiolect.errors import IdiolectError
from support.project import ROOT, planned


def mail(**settings):
    return {"study": "demo", "corpora": {"mail": settings}}


def test_the_paper_study_has_the_papers_settings():
    study = planned({"study": "paper"})
    expected = {"learning_rate": 1e-5, "batch_pairs": 256, "epochs": 5, "mask_rate": 0.1}
    expected |= {"same_margin": 0.6, "different_margin": 0.4, "alpha": 30, "max_tokens": 100}
    assert study.models["sroberta"].settings.items() >= (expected | {"layers": None}).items()
    assert study.corpora["amazon"].splits == {"train": 0.4, "dev": 0.1, "test": 0.5}
    assert study.corpora["reddit"].splits == {"train": 0.6, "dev": 0.1, "test": 0.3}
    assert len(study.corpora["reddit"].texts) == 200


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"sead": 1}, "Unknown setting 'sead'. The nearest valid one is 'seed'"),
        ({"study": "papr"}, "The nearest valid one is 'paper'"),
        ({"study": "../x"}, "should be a name"),
        ({"study": "mine", "seed": 1}, "'mine' has nothing to run"),
        ({"filters": {"min_word": 5}}, "'filters.min_word'. The nearest valid one is 'min_words'"),
        ({"filters": {"min_words": "many"}}, "'filters.min_words' is 'many'.*valid integer"),
        ({"filters": {"min_words": True}}, "'filters.min_words' is True"),
        ({"filters": {"min_words": 2.5}}, "'filters.min_words' is 2.5"),
        ({"filters": 5}, "'filters' should hold `key: value` lines"),
        ({"hardware": {"gpu": "often"}}, "'hardware.gpu' is 'often'"),
        ({"models": {"sbert": {"alfa": 1}}}, "'models.sbert.alfa'.*'alpha'"),
        ({"models": {"sbert": {"alpha": "nan"}}}, "'models.sbert.alpha'.*finite"),
        ({"models": {"sbert": {"recipe": "siames"}}}, "nearest valid one is 'siamese'"),
        ({"models": {"sbert": {"same_margin": 0.1}}}, "at least different_margin"),
        ({"models": {"sbert": {"encoder": "./nowhere"}}}, "'models.sbert.encoder' names nowhere"),
        ({"models": {"sroberta": None}}, "'analysed.model' is 'sroberta'"),
        ({"models": {"untrained": {"like": "glad"}}}, "'models.untrained.like' is 'glad'"),
        ({"models": {"sbert": {"view": "tokens"}}}, "'models.sbert.windows' should be 1"),
        ({"models": {"static.function": {}}}, "needs the name 'static.function'"),
        ({"experiments": ["probe"]}, "'experiments'.*nearest valid one is 'probes'"),
        ({"analysed": {"ablated": ["glad"]}}, "'analysed.ablated' is 'glad'"),
        ({"analysed": {"compared": ["lstm-robert"]}}, "nearest valid one is 'lstm-roberta'"),
        ({"retraining": {"epoch": 1}}, "'retraining.epoch'.*'epochs'"),
        ({"retraining": {"epochs": 0}}, "'retraining.epochs' is 0"),
        ({"sweep": [{"alpha": -1}]}, "'sweep.alpha' is -1"),
        ({"sweep": {"alpha": 1}}, "'sweep' should be a list"),
        ({"tokenizers": {"mine": {"word": 5}}}, "'tokenizers.mine.word'.*'words'"),
        ({"function_words": "nowhere.txt"}, "'function_words' names nowhere.txt"),
        ({"shifts": {"u": {"pattern": "you"}}}, "'shifts.u' needs either"),
        ({"shifts": {"u": {"pattern": "(", "replacement": ""}}}, "'shifts.u' has a bad pattern"),
        ({"shifts": {"u": {"pattern": "a", "replacement": r"\1"}}}, "invalid group reference"),
        ({"shifts": {"lower-cased": None}}, "'analogies.plotted' is 'lower-cased'"),
        (mail(source="simulated:many"), "should give a number of authors"),
        (mail(format="mial"), "'corpora.mail.format'.*nearest valid one is 'mail'"),
        (mail(filter={}), "'corpora.mail.filter'. The nearest valid one is 'filters'"),
        (mail(splits={"train": 0.9}), "'corpora.mail.splits' should add up to 1"),
        (mail(models=["sbrt"]), "nearest valid one is 'sbert'"),
        (mail(source=str(ROOT / "Snakefil")), "'corpora.mail.source'.*valid one is 'Snakefile'"),
        (mail(source="https://host.invalid/{part}"), "lists no `parts`"),
        (mail(source=["npm:a", "npm:a"]), "names npm:a twice"),
        (mail(source="npm:other"), "Unknown setting 'corpora.mail.checksums.stdlib"),
        (mail(prices="npm:a"), "only the amazon format has files of prices"),
        ({"corpora": {"new": {"format": "mail"}}}, "'corpora.new.source' is missing"),
    ],
)
def test_mistakes_are_named(overrides, message):
    with pytest.raises(IdiolectError, match=message):
        planned(overrides)


def test_values_from_the_command_line_arrive_as_strings():
    given = {"learning_rate": "5e-5", "layers": "null", "epochs": "3"}
    settings = planned({"models": {"sbert": given}}).models["sbert"].settings
    assert [settings[key] for key in given] == [5e-5, None, 3]


def test_a_file_with_its_own_corpus_is_a_study_of_its_own(tmp_path):
    own = {"corpora": {"inbox": {"format": "mail", "source": str(tmp_path)}}}
    study = planned(own, [Path("my mail.yaml")], default="paper")
    assert (study.name, list(study.corpora)) == ("my-mail", ["inbox"])
    assert planned({"seed": 1}, [Path("seed.yaml")], default="paper").name == "paper"


def test_the_control_follows_its_models_encoder_but_not_its_training():
    study = planned({"models": {"sroberta": {"layers": 3, "alpha": 5}}})
    assert study.models["untrained"].settings["layers"] == 3
    assert "alpha" not in study.models["untrained"].settings


def test_a_local_mirror_of_convokit_is_searched_by_group(tmp_path):
    (tmp_path / "subreddit-groupings.txt").write_text("A~-~Zz\na~-~zz\n")
    archive = tmp_path / "corpus-zipped/a~-~zz/books.corpus.zip"
    archive.parent.mkdir(parents=True)
    archive.touch()
    reddit = {"base": str(tmp_path), "parts": ["books"]}
    study = planned({"study": "paper", "corpora": {"reddit": reddit}})
    assert study.corpora["reddit"].texts["books.corpus.zip"][0].path == str(archive)
