"""The four features against those of bench/hld_oracle.py, at several settings."""

from pathlib import Path

import numpy as np
import pytest

import hld_oracle as oracle
import hld_parity as parity
from support import needs_data

pytestmark = needs_data

OTHER_SETTINGS = "--order=2 --smoothing=0.5 --tags=penn --context-words=3 --stride=3 --neighbours=7"
TEMPERATURES = "--context-temperature=0.3 --target-temperature=0.06"


@pytest.fixture(scope="module")
def rows():
    found = parity.varied_rows(72)
    return found[:60], found[60:]


@pytest.fixture(scope="module")
def embed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("phrases")
    return parity.remembering(oracle.sentence_transformer(str(parity.minilm())), folder)


@pytest.mark.parametrize(
    "options",
    [
        "",
        f"--kernel=softmax {OTHER_SETTINGS} {TEMPERATURES}",
        f"--kernel=unnormalised {TEMPERATURES} --order=0",
        f"--kernel=joint {TEMPERATURES} --order=12 --library-size=500",
    ],
    ids=["defaults", "softmax", "unnormalised", "joint"],
)
def test_the_features_are_the_oracles(rows, embed, options):
    (training, scored), model = rows, Path("m.hld")
    parity.train(model, training, "--precision=fp32", "--lists=1", *options.split())
    annotate = oracle.Annotator(parity.settings_of(model, lists=1), embed)
    theirs, rounded = parity.oracle_features(annotate, parity.halves(model, training)[0], scored)
    ours = parity.our_features(model, scored)
    assert ours[:, :3] == pytest.approx(theirs[:, :3], abs=1e-9)
    assert np.corrcoef(ours[:, 3], theirs[:, 3])[0, 1] > 0.98
    assert np.median(np.abs(ours[:, 3] - rounded[:, 3])) < 1e-4
