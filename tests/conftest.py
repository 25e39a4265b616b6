import pytest
from commands import Project


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    project.run("git", "init", "--quiet")
    return project
