"""The `benchmarks` study, on simulated files that it retrieves or is given."""

import shutil

import pytest

from idiolect.experiments.benchmarks.declaration import BENCHMARKS
from support import benchmarks as simulated
from support.project import EXAMPLES, Project

pytestmark = pytest.mark.workflow

TARGETS = [
    f"results/benchmarks/{f}" for f in ("tables/benchmarks.md", "figures/blogs/benchmarks.png")
]


def test_the_study_scores_what_it_retrieves_and_reruns_only_what_changed(tmp_path, server):
    project = Project.clone(tmp_path / "project")
    simulated.save(tmp_path / "course-1" / BENCHMARKS["c50"].folder, simulated.c50())
    shutil.make_archive(server.root / "1", "gztar", tmp_path, "course-1")
    simulated.save(project.folder / "copies/stel", simulated.stel_tables())
    # A trained model that needs no encoder, and so no time.
    (project.folder / "word_rates.py").write_text(EXAMPLES["word_rates.py"])
    project.configure(
        {
            "study": "benchmarks",
            "corpus_defaults": {"base": None},
            "corpora": {"blogs": {"source": "simulated:40", "models": ["mine"]}},
            "models": {"mine": {"recipe": "word_rates", "layout": "ignored"}},
            "benchmarks": {
                "names": ["c50", "stel"],
                "copies": "copies",
                "sources": {"c50": f"{server.url}/1.tar.gz"},
                "methods": ["delta"],
                "max_words": {"mine": 100},
            },
        }
    )
    project.run(*TARGETS)
    assert [path for path, _ in server.requests] == ["1.tar.gz"]
    table = project.table("benchmarks", "benchmarks")
    whole = table[table.subset.isna()]
    assert whole[["model", "metric", "total", "words_read", "published_score"]].values.tolist() == [
        ["delta", "accuracy", 12, "all", 0.767],
        ["mine", "accuracy", 12, "100", 0.767],
        ["mine", "STEL", 16, "all", 0.758],
        ["mine", "STEL-or-Content", 16, "all", 0.251],
    ]
    # The model folds case, which is all that the simulated styles differ in.
    assert whole.score.tolist()[2:] == [0.5, 0]
    assert whole.score[:2].min() > 0.7
    assert whole.score.between(whole.score_low, whole.score_high).all()
    assert table.published_score.isna().tolist() == table.subset.notna().tolist()

    project.edit(
        "src/idiolect/experiments/benchmarks/suite/stel.py", "[KNOWN] * 2", "[KNOWN, KNOWN]"
    )
    project.configure({"benchmarks": {"methods": ["delta", "svm"]}})
    assert project.pending(*TARGETS) == {
        "read_benchmark/blogs.stel.ignored",
        "score_benchmark/blogs.stel.mine",
        "score_benchmark/blogs.c50.svm",
        *("tabulate/benchmarks", "render_table/benchmarks", "plot_figure/blogs.benchmarks"),
    }
