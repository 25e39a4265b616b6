import pytest

from ptxlint import Linter


@pytest.fixture(scope="package")
def linter():
    return Linter()
