import pytest
from huggingface_hub.constants import HF_HUB_CACHE


@pytest.fixture
def _with_pulled_models(monkeypatch):
    """Each test has a cache folder of its own, which would not hold them."""
    monkeypatch.setenv("HF_HUB_CACHE", HF_HUB_CACHE)
