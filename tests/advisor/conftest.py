import pytest

from tests.support.cli import configure
from tests.support.pi import pi_installed


@pytest.fixture
def model(repo):
    """pi works with chat/main; its advisor is chat/big."""
    configure(advisor={"model": "chat/big", "watchdogSeconds": 0.05, "intervalSeconds": 0.05})
    with pi_installed() as model:
        yield model
