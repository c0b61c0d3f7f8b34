import pytest

from oracle_tui.workbench.folder import Workbench
from tests.support.web_server import web_server


@pytest.fixture
def bench(repo):
    return Workbench(repo)


@pytest.fixture
def site():
    with web_server() as server:
        yield server
