"""Every method and augmenter, by the names that `brinell train` takes."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TypeVar

from brinell.errors import BrinellError
from brinell_training.augmenters import PLAIN_AUGMENTERS
from brinell_training.dataset import Dataset
from brinell_training.fingerprint import fingerprint
from brinell_training.method import Augmenter, Method
from brinell_training.multiscale import multiscale
from brinell_training.options import RunOptions
from brinell_training.scalogram import scalogram

T = TypeVar("T")

METHODS: dict[str, Callable[[RunOptions], Method]] = {
    "fingerprint": fingerprint,
    "multiscale": multiscale,
    "scalogram": scalogram,
}


def find_method(options: RunOptions) -> Method:
    method = _find(METHODS, options.method, "method")(options)
    if options.window and method.window != round(options.window * options.sample_rate):
        raise BrinellError(f"--window: {options.method} takes windows of {method.window} samples")
    return with_options(method, options)


def with_options(method: Method, options: RunOptions) -> Method:
    return method if options.physical else replace(method, draw=Dataset.crops)


def find_augmenter(method: Method, name: str) -> Augmenter:
    return _find({**method.gans, **PLAIN_AUGMENTERS}, name, "augmenter for this method")


def _find(choices: Mapping[str, T], name: str, kind: str) -> T:
    if name not in choices:
        raise BrinellError(f"{name!r} is no {kind}; use one of {', '.join(choices)}")
    return choices[name]
