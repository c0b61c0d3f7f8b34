"""Every test gets a home, a state folder and a jobs folder of its own."""

import os

import pytest
from hypothesis import settings

from tests.support.pi import pi_installed
from tests.support.repos import make_repo
from tests.support.sandbox import end_processes, sandbox_environment

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """An empty home. Whatever the test started in it is ended afterwards."""
    home = tmp_path_factory.mktemp("home")
    environment = sandbox_environment(home, os.environ)
    for name in os.environ.keys() - environment.keys():
        monkeypatch.delenv(name)
    for name, value in environment.items() - os.environ.items():
        monkeypatch.setenv(name, value)
    yield home
    end_processes(home)


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """A small committed git project, which is also the working folder."""
    files = {"README.md": "# Shop\n", "src/app.py": "def total(items):\n    return sum(items)\n"}
    project = make_repo(tmp_path / "shop", files)
    monkeypatch.chdir(project)
    return project


@pytest.fixture
def model():
    """The scripted model behind real pi, which has the bridge installed."""
    with pi_installed() as model:
        yield model


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a browser or for pi."""
    return (yield) + 1
