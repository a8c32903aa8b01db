import pytest

from support.encoders import build_encoder
from support.server import serve


@pytest.fixture(scope="session")
def encoder_folder(tmp_path_factory):
    return build_encoder(tmp_path_factory.mktemp("tiny-roberta"))


@pytest.fixture
def server(tmp_path):
    with serve(tmp_path / "served") as running:
        yield running
