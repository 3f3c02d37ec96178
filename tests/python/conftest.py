"""PYTHONPATH names the package in the build tree, as in the Makefile."""

import pytest

import hld


@pytest.fixture(scope="session")
def detector():
    return hld.Detector()
