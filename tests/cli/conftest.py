import pytest
from commands import Project


@pytest.fixture
def project(tmp_path):
    (tmp_path / ".git").mkdir()
    return Project(tmp_path)
