import errno
import hashlib
import shutil
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from idiolect.errors import IdiolectError
from idiolect.files import read_json
from idiolect.workflow.downloads.encoders import fetch_encoder
from idiolect.workflow.downloads.fetch import TransientError, download, fetch_package, with_retries
from idiolect.workflow.downloads.records import group_of

CONTENT = Random(0).randbytes(600_000)
SHA256 = hashlib.sha256(CONTENT).hexdigest()
QUICK = {"attempts": 3, "first_wait_seconds": 0.001}


@pytest.fixture
def target(tmp_path, server):
    (server.root / "data.gz").write_bytes(CONTENT)
    (tmp_path / "downloads").mkdir()
    return tmp_path / "downloads" / "data.gz"


def fetch(server, target, sha256=None, name="data.gz"):
    download(f"{server.url}/{name}", target, sha256, QUICK)


def record_of(target):
    return read_json(target.with_name(f"{target.name}.record.json"))


@pytest.mark.parametrize("sha256", [None, SHA256])
def test_the_checksum_is_recorded(server, target, sha256):
    fetch(server, target, sha256)
    assert record_of(target).items() >= {"sha256": SHA256, "verified": bool(sha256)}.items()


@pytest.mark.parametrize(
    "faults",
    [[503, 429], ["web page"], ["cut", "ignore range"], ["gzip label"], ["cut"] * 3 + [503, 503]],
    ids=str,
)
def test_a_misbehaving_server_still_gives_the_file(server, target, faults):
    server.faults += faults
    fetch(server, target)
    assert target.read_bytes() == CONTENT


def test_a_later_run_resumes_and_no_partial_file_has_the_final_name(server, target):
    server.faults += ["cut", 503, 503, 503]
    with pytest.raises(IdiolectError, match="in 3 attempts: the server answered 503"):
        fetch(server, target)
    assert not target.exists()
    kept = target.with_name("data.gz.partial").stat().st_size
    assert 0 < kept <= len(CONTENT) // 2
    fetch(server, target, SHA256)
    assert server.requests[-1] == ("data.gz", f"bytes={kept}-")
    assert target.read_bytes() == CONTENT


def test_bytes_of_a_file_that_has_since_changed_are_not_kept(server, target):
    server.faults += ["cut", 503, 503, 503]
    with pytest.raises(IdiolectError):
        fetch(server, target)
    (server.root / "data.gz").write_bytes(CONTENT[::-1])
    fetch(server, target)
    assert target.read_bytes() == CONTENT[::-1]


@pytest.mark.parametrize("partial", [CONTENT, CONTENT + b"too much"], ids=["whole", "too long"])
def test_a_partial_file_with_nothing_missing(server, target, partial):
    target.with_name("data.gz.partial").write_bytes(partial)
    fetch(server, target)
    assert target.read_bytes() == CONTENT


def test_a_wrong_checksum_discards_the_file(server, target):
    with pytest.raises(IdiolectError, match=f"has SHA-256 {SHA256}, not the expected 000"):
        fetch(server, target, "0" * 64)
    assert [path.name for path in target.parent.iterdir() if path.suffix != ".lock"] == []


def test_a_missing_file_is_not_asked_for_again(server, target):
    with pytest.raises(IdiolectError, match="404"):
        fetch(server, target, name="other.gz")
    assert len(server.requests) == 1


def test_two_studies_that_want_a_file_at_once_fetch_it_once(server, target):
    with ThreadPoolExecutor(2) as studies:
        list(studies.map(lambda _: fetch(server, target, SHA256), range(2)))
    assert (len(server.requests), target.read_bytes()) == (1, CONTENT)


def test_the_wait_doubles(monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)

    def fail():
        raise TransientError("down")

    with pytest.raises(IdiolectError, match="down"):
        with_retries(fail, "it", {"attempts": 4, "first_wait_seconds": 2})
    assert waits == [2, 4, 8]


def test_groups_are_case_sensitive(tmp_path):
    groups = tmp_path / "groups.txt"
    groups.write_text("Ask~-~Cornell\nask~-~cats\n")
    assert [group_of(name, groups) for name in ("Cornell", "books")] == groups.read_text().split()
    with pytest.raises(IdiolectError, match="brackets 'cornell'"):
        group_of("cornell", groups)


@pytest.mark.skipif(not shutil.which("npm"), reason="npm is not installed")
def test_an_npm_package_is_packed_but_not_run(tmp_path, server, monkeypatch):
    monkeypatch.setenv("npm_config_registry", server.url)
    monkeypatch.setenv("npm_config_cache", str(tmp_path / "cache"))
    monkeypatch.setenv("npm_config_update_notifier", "false")
    (tmp_path / "data").mkdir()
    manifest = '{"name": "data", "version": "1.0.0", "scripts": {"prepack": "exit 1"}}'
    (tmp_path / "data/package.json").write_text(manifest)
    target = tmp_path / "out/data.tgz"
    fetch_package(f"npm:{tmp_path / 'data'}", target, None, QUICK)
    assert record_of(target)["bytes"] == target.stat().st_size > 0
    with pytest.raises(IdiolectError, match="E404"):
        fetch_package("npm:absent@1.0.0", tmp_path / "out/absent.tgz", None, QUICK)


def test_the_hubs_errors_are_retried_whichever_http_library_it_uses(monkeypatch, tmp_path):
    class OtherLibrarysError(Exception):
        pass

    def fail(*_, **__):
        raise faults.pop(0)

    monkeypatch.setattr("huggingface_hub.errors.HTTPError", OtherLibrarysError)
    monkeypatch.setattr("huggingface_hub.HfApi.model_info", fail)
    faults = [OtherLibrarysError("timed out")] * 3
    with pytest.raises(IdiolectError, match="in 3 attempts: timed out"):
        fetch_encoder("a/b", None, tmp_path / "encoder", QUICK)
    faults = [OSError(errno.ENOSPC, "No space left on device")]  # waiting will not help with this
    with pytest.raises(OSError, match="No space"):
        fetch_encoder("a/b", None, tmp_path / "encoder", QUICK)
