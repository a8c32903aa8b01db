from pathlib import Path

from idiolect.analysis.analogies import AnalogyProbe
from idiolect.analysis.stimuli import Stimuli
from idiolect.corpus.schema import read_test_texts
from idiolect.files import write_json
from idiolect.jobs import logged_to
from idiolect.models.folder import read_description
from idiolect.models.hardware import Hardware
from idiolect.models.scoring import load_model
from idiolect.text.shifts import Shift

with logged_to(snakemake.log[0]):
    params, folder = snakemake.params, Path(snakemake.input.folder)
    model = load_model(folder, Hardware(**params.hardware))
    texts = read_test_texts(Path(snakemake.input.corpus), Path(snakemake.input.splits), ["text"])
    stimuli = Stimuli(texts["text"].to_pylist(), model.tokenizer, model.max_tokens, params.seed)
    probe = AnalogyProbe(model, read_description(folder), stimuli, params.settings)
    shifts = {name: Shift(**shift) for name, shift in params.shifts.items()}
    for table, rows in probe.tables(shifts).items():
        write_json(Path(snakemake.output[table]), rows)
