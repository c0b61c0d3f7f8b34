import pytest

from tests.support.pi import pi_installed


@pytest.fixture
def model():
    with pi_installed() as model:
        yield model
