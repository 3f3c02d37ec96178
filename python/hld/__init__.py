"""Tells whether a text was written by a language model, and shows the evidence.

    detector = hld.Detector()
    detector.detect(text).verdict
    detector.score(frame["text"])

`hld.datatrove`, `hld.ray`, `hld.spark` and `hld.sklearn` fit it to those libraries.
"""

from . import _native
from ._detector import Detector
from ._jobs import calibrate, describe, evaluate, train
from ._pull import pull
from ._results import Explanation, Omission, Passage, Result, Results, Span, Verdict
from ._running import UnreadableInputWarning

__all__ = [
    "Detector",
    "Explanation",
    "Omission",
    "Passage",
    "Result",
    "Results",
    "Span",
    "UnreadableInputWarning",
    "Verdict",
    "calibrate",
    "describe",
    "evaluate",
    "pull",
    "train",
]
__version__: str = _native.version()
