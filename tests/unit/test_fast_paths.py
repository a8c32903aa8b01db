"""Each way of going faster agrees with the plain way."""

import logging
import os
import re
import subprocess
import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from idiolect.errors import IdiolectError
from idiolect.files import read_json
from idiolect.methods.base import Hardware
from idiolect.methods.contrastive import contrastive_loss
from idiolect.nn import packed
from idiolect.nn.device import Device, choose_device
from idiolect.nn.embedders import TextEncoder
from idiolect.nn.layers import MeanPooling
from idiolect.nn.objectives import MicroBatches
from idiolect.nn.pretrained import load_pretrained
from idiolect.nn.settings import WEIGHTS
from idiolect.report.page import provenance
from idiolect.text.tokens import Tokens
from idiolect.workflow.pipeline import train_model
from idiolect.workflow.torchrun import train_in_processes
from support.commands import job_logged_to
from support.encoders import build_encoder
from support.project import ROOT, TINY, defaults

CPU, WHOLE = Device("cpu", "fp32"), {"layers": None, "max_tokens": 30}
NO_DROPOUT = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}


def uneven_batch(tokenizer, texts=14):
    random = np.random.default_rng(0)
    ids = [random.integers(5, 300, random.integers(0, 50)).tolist() for _ in range(texts)]
    return Tokens(ids, tokenizer, 30).batch(np.arange(texts))


def gradient_of(network):
    flat = torch.cat([p.grad.ravel() for p in network.parameters() if p.grad is not None])
    network.zero_grad()
    return flat


@pytest.mark.parametrize("architecture", [*packed.BERT_LIKE, "distilbert"])
@pytest.mark.parametrize("mixture", [None, [0.5, 0.2, 0.3]])
def test_packed_states_and_gradients_are_the_transformers_own(tmp_path, architecture, mixture):
    base = load_pretrained(build_encoder(tmp_path, architecture, initializer_range=0.3), WHOLE)
    network, batch = base.transformer.eval(), uneven_batch(base.tokenizer)
    found, real = packed.token_states(network, batch, CPU, mixture and torch.tensor(mixture))
    layers = network(torch.from_numpy(batch.ids), real.long(), output_hidden_states=True)
    weights = mixture or [0, 0, 1]
    expected = sum(h * weight for h, weight in zip(layers.hidden_states, weights, strict=True))
    torch.testing.assert_close(found[real], expected[real], atol=1e-4, rtol=0)
    found[real][:, 0].sum().backward()
    fast = gradient_of(network)
    expected[real][:, 0].sum().backward()
    assert (gradient_of(network) - fast).norm() < 1e-4 * fast.norm()


@pytest.mark.parametrize("architecture", [*packed.BERT_LIKE, "distilbert"])
def test_first_token_states_and_gradients_are_the_transformers_own(tmp_path, architecture):
    base = load_pretrained(build_encoder(tmp_path, architecture, initializer_range=0.3), WHOLE)
    network, batch = base.transformer.eval(), uneven_batch(base.tokenizer)
    segments = (np.arange(batch.ids.shape[1]) >= batch.lengths[:, None] // 2).astype(np.int64)
    inputs = {"input_ids": batch.ids, "attention_mask": batch.real.astype(np.int64)}
    if getattr(network.config, "type_vocab_size", 1) > 1:
        inputs["token_type_ids"] = segments
    found = packed.first_token_states(network, batch, CPU, segments)
    states = network(**{name: torch.from_numpy(value) for name, value in inputs.items()})
    expected = states.last_hidden_state[:, 0]
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=0)
    found[:, 0].sum().backward()
    fast = gradient_of(network)
    expected[:, 0].sum().backward()
    assert (gradient_of(network) - fast).norm() < 1e-4 * fast.norm()


def test_in_16_bits_each_text_still_sees_only_itself(tmp_path, hardware):
    folder = build_encoder(tmp_path, initializer_range=0.2)
    base, device = load_pretrained(folder, WHOLE), choose_device(hardware, "bf16")
    network, batch = base.transformer.eval().to(device.kind), uneven_batch(base.tokenizer)
    found, real = packed.token_states(network, batch, device)
    expected = network(device.put(batch.ids), real.long()).last_hidden_state
    assert torch.cosine_similarity(found[real], expected[real]).min() > 0.995
    found[real][:, 0].sum().backward()
    fast = gradient_of(network)
    expected[real][:, 0].sum().backward()
    assert (gradient_of(network) - fast).norm() < 0.05 * fast.norm()


@pytest.fixture
def compile_with(monkeypatch):
    """Sets torch's compiler, in a process that has compiled nothing yet."""

    def forget():
        torch.compiler.reset()
        packed.compiled.cache_clear()
        packed._log_once.cache_clear()
        packed._failures.clear()

    forget()
    yield lambda backend: monkeypatch.setattr(
        torch, "compile", partial(torch.compile, backend=backend)
    )
    forget()


def test_compiled_layers_agree_and_one_graph_serves_all_layers_and_sizes(
    encoder_folder, compile_with, caplog
):
    caplog.set_level(logging.INFO)
    graphs = []
    compile_with(lambda graph, inputs: graphs.append(graph) or graph)
    base = load_pretrained(encoder_folder, WHOLE)
    for texts in (14, 9, 20):
        states = partial(packed.token_states, base.transformer, uneven_batch(base.tokenizer, texts))
        torch.testing.assert_close(states(replace(CPU, compiles=True)), states(CPU))
    assert len(graphs) == 2
    assert caplog.text.count("Transformer layers: packed and compiled") == 1


def test_a_failed_compilation_is_logged_and_recorded(encoder_folder, compile_with, tmp_path):
    def backend(graph, inputs):
        raise RuntimeError("Failed to find C compiler")

    compile_with(backend)
    base = load_pretrained(encoder_folder, WHOLE)
    states = partial(packed.token_states, base.transformer, uneven_batch(base.tokenizer))
    expected, log = states(CPU), tmp_path / "logs/train_model/a.log"
    with job_logged_to(log):
        device = replace(choose_device(Hardware(), "fp32"), compiles=True)
        torch.testing.assert_close(states(device), expected)
    ((*_, computed, path),) = provenance(tmp_path / "logs")["paths"]
    assert computed == "fp32 on 1 CPU threads"
    assert re.fullmatch(r"packed, but compiling failed \(.*C compiler.*\)", path)
    assert log.read_text().count(path) == 1


@pytest.mark.parametrize("pairs_each", [7, 3])
def test_gradient_caching_keeps_every_negative_and_each_dropout(encoder_folder, pairs_each):
    base = load_pretrained(encoder_folder, WHOLE)
    settings = WHOLE | {"micro_batch_pairs": pairs_each}
    encoder = TextEncoder(base.transformer, base.tokenizer, MeanPooling(), settings, CPU).train()
    parts = MicroBatches(encoder, uneven_batch(base.tokenizer), 0)
    loss = partial(contrastive_loss, authors=torch.arange(14) // 2 % 5, temperature=0.1)
    expected = loss(torch.cat([parts._encode(part) for part in parts.parts]).flatten(0, 1))
    expected.backward()
    whole = gradient_of(encoder)
    assert parts.backward_jointly(loss, lambda loss: loss).item() == pytest.approx(expected.item())
    assert (gradient_of(encoder) - whole).norm() < 1e-4 * whole.norm()


def weights_after(train, task, name):
    train(replace(task, output=task.output / name, checkpoint_seconds=600))
    weights = load_file(task.output / name / WEIGHTS)
    # A softmax ignores a key's bias, so Adam turns its rounding errors into whole steps.
    return torch.cat([value.ravel() for key, value in weights.items() if "key.bias" not in key])


def settings_of(recipe):
    small = {"epochs": 1, "max_tokens": 16, "warm_texts": 0, "shapes": 0, "width": 8}
    return defaults("recipes")[recipe] | TINY | small | {"batch_pairs": 47}  # the last has 1 or 2


@pytest.fixture
def steady_task(task, tmp_path):
    return replace(task, pretrained=[build_encoder(tmp_path / "steady", **NO_DROPOUT)])


@pytest.mark.parametrize("recipe", ["siamese", "contrastive"])
def test_two_processes_train_the_model_that_one_does(steady_task, tmp_path, recipe):
    if steady_task.hardware.gpu and torch.cuda.device_count() < 2:
        pytest.skip("it needs two GPUs")
    given = {"recipe": recipe, "settings": settings_of(recipe)}
    idle = given | {"settings": given["settings"] | {"learning_rate": 1e-12}}
    start = weights_after(partial(train_model, **idle), steady_task, "start")
    one = weights_after(partial(train_model, **given), steady_task, "one")
    together = partial(train_in_processes, **given, processes=2, log=str(tmp_path / "log"))
    assert (weights_after(together, steady_task, "two") - one).norm() < 0.01 * (one - start).norm()
    assert read_json(tmp_path / "log.json")["processes"] == 2


def test_running_out_of_memory_halves_the_micro_batch_and_not_the_batch(steady_task, monkeypatch):
    train = partial(train_model, recipe="contrastive", settings=settings_of("contrastive"))
    roomy, states, room = weights_after(train, steady_task, "roomy"), TextEncoder.forward, [25]

    def cramped(encoder, batch):
        if encoder.training and len(batch.ids) > room[0]:
            raise torch.OutOfMemoryError
        return states(encoder, batch)

    monkeypatch.setattr(TextEncoder, "forward", cramped)
    assert (weights_after(train, steady_task, "cramped") - roomy).abs().max() < 1e-4
    room[0] = 1
    with pytest.raises(IdiolectError, match="out of memory"):
        train(steady_task)


@pytest.mark.parametrize(
    "command",
    [
        ["amazon.py", "20000"],
        ["pairs.py", "--authors=1000"],
        ["distinctiveness.py", "--authors=2000"],
        ["fingerprints.py", "--fingerprints=100"],
    ],
    ids=lambda command: command[0],
)
def test_a_benchmark_runs_and_its_sides_agree(command):
    done = subprocess.run(
        [sys.executable, *command],
        cwd=ROOT / "benchmarks",
        env=os.environ | {"PYTHONPATH": str(ROOT / "src")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "simulated" in done.stdout


def test_the_gpu_benchmark_passes_with_only_the_packages_of_a_gpu_machine(tmp_path):
    lacking = ("snakemake", "gensim", "nltk", "duckdb", "polars", "pydantic", "spacy")
    (tmp_path / "sitecustomize.py").write_text(
        "from importlib.machinery import PathFinder\n"
        "find = PathFinder.find_spec\n"
        "def find_unless_lacking(name, *rest):\n"
        f"    return None if name in {lacking} else find(name, *rest)\n"
        "PathFinder.find_spec = find_unless_lacking\n"
    )
    done = subprocess.run(
        [sys.executable, ROOT / "benchmarks/gpu.py"],
        env=os.environ | {"PYTHONPATH": str(tmp_path), "OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    passed = set(re.findall(r"^ok: (\S+)", done.stdout, re.M))
    assert passed >= {"siamese", "contrastive", "concat", "lstm", "adhominem", "probes", "speed"}
