"""A scikit-learn estimator that trains hld's models."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d

from ._detector import Detector, Texts, check_one_column
from ._jobs import train


class MachineTextClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Tells two classes of raw texts apart, of which `machine_label` is the machine's.

    `predict` gives the model's verdict at `fpr`, so a text that cannot be assessed is not flagged.
    `decision_function` and `predict_proba` use no threshold. The other parameters are those of
    `hld train`.

    Attributes:
        classes_: The two labels, sorted.
        model_: The model file's bytes. Write them to a file to use the model elsewhere.
        detector_: The model, open.
    """

    def __init__(
        self,
        *,
        machine_label: object = "machine",
        fpr: float | None = None,
        method: str | None = None,
        levels: Sequence[str] | None = None,
        cost: float | None = None,
        threads: int = 1,
    ) -> None:
        self.machine_label = machine_label
        self.fpr = fpr
        self.method = method
        self.levels = levels
        self.cost = cost
        self.threads = threads

    def fit(
        self, X: Iterable[object], y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        check_one_column(X)
        labels = column_or_1d(y)
        classes = np.unique(labels)
        if len(classes) != 2 or self.machine_label not in classes.tolist():
            raise ValueError(
                f"y must have two classes, of which machine_label ({self.machine_label!r}) is one; "
                f"it has {classes[:10].tolist()}"
            )
        weights = np.ones(len(labels)) if sample_weight is None else column_or_1d(sample_weight)
        names = dict.fromkeys(classes, "human") | {self.machine_label: "machine"}
        rows = [
            {"text": text, "label": names[label], "weight": weight}
            for text, label, weight in zip(X, labels, weights, strict=True)
            if weight != 0
        ]
        options = self.get_params() | {"machine_label": None, "weight_field": "weight"}
        with TemporaryDirectory() as folder:
            train(rows, output=Path(folder, "model.hld"), **options)
            self.model_ = Path(folder, "model.hld").read_bytes()
        self.detector_ = Detector(self.model_, fpr=self.fpr, threads=self.threads)
        self.classes_ = classes
        self._machine_index = classes.tolist().index(self.machine_label)
        return self

    def decision_function(self, X: Texts) -> NDArray[np.float64]:
        """Log-odds of `classes_[1]`. A text that cannot be read gets 0."""
        check_is_fitted(self)
        scores = np.nan_to_num(self.detector_.score(X))
        return scores if self._machine_index == 1 else -scores

    def predict_proba(self, X: Texts) -> NDArray[np.float64]:
        """Each class's probability, at equal priors."""
        scores = self.decision_function(X)
        return np.column_stack([expit(-scores), expit(scores)])

    def predict(self, X: Texts) -> NDArray[Any]:
        check_is_fitted(self)
        flagged = np.array([result.flagged for result in self.detector_.detect_many(X)], bool)
        indices = np.where(flagged, self._machine_index, 1 - self._machine_index)
        return np.asarray(self.classes_[indices])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.classifier_tags.multi_class = False
        return tags
