"""The boosted trees against XGBoost's current release."""

import os
import subprocess

import numpy as np
import xgboost
from xgboost.libpath import find_lib_path

import probes


def test_the_unit_tests_pass_on_the_current_library():
    assert int(xgboost.__version__.split(".")[0]) >= 3
    environment = os.environ | {"LD_PRELOAD": find_lib_path()[0]}
    subprocess.run([probes.FOLDER / "test_boosting"], env=environment, check=True)


def test_the_recorded_settings_give_the_same_scores_in_python(monkeypatch):
    monkeypatch.setenv("LD_PRELOAD", find_lib_path()[0])
    rows = probes.made_up_features(1000, seed=0)
    rows = np.vstack([rows[rows[:, 4] == label][:300] for label in (0, 1)])
    unseen = probes.made_up_features(2000, seed=1)
    ours = probes.trees(rows, unseen)

    pairs = (setting.split("=") for setting in ours["settings"].split())
    settings = {name: value for name, value in pairs if name != "held_out_auroc"}
    count = int(settings.pop("n_estimators"))
    settings |= {"objective": "binary:logistic", "base_score": 0.5, "nthread": 1, "seed": 0}
    table = xgboost.DMatrix(rows[:, :4], rows[:, 4], weight=np.ones(len(rows)))
    booster = xgboost.train(settings, table, count)
    margins = booster.predict(xgboost.DMatrix(unseen[:, :4]), output_margin=True)

    line = np.polyfit(margins, ours["scores"], 1)
    assert line[0] > 0
    assert np.abs(np.polyval(line, margins) - ours["scores"]).max() < 1e-3
