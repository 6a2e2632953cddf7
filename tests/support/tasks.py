"""Training tasks small enough for tests."""

from contextlib import contextmanager
from pathlib import Path

import pytest

from brinell_training.dataset import Dataset, Segment
from brinell_training.method import Task
from brinell_training.methods import find_method
from brinell_training.options import RunOptions
from brinell_training.session import Session
from tests.support.models import RATE, TONES, tone


def tone_dataset(seconds=(1.0, 0.2, 0.2), seed=0):
    segments = [
        Segment(tone(name, length, seed=seed), label, Path(name))
        for label, (name, length) in enumerate(zip(TONES, seconds, strict=True))
    ]
    return Dataset(tuple(TONES), RATE, tuple(segments), RATE)


def tone_task(data=None, size="compact", method="multiscale", **session):
    options = RunOptions(method=method, size=size, physical=False)
    return Task(find_method(options), data or tone_dataset(), Session(**session))


@contextmanager
def interrupted(after_draws):
    """Training within is stopped as by Ctrl-C, with a checkpoint at every step before that."""
    draws, draw = iter(range(after_draws)), Task.windows

    def failing_draw(*arguments):
        if next(draws, None) is None:
            raise KeyboardInterrupt
        return draw(*arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("brinell_training.session.CHECKPOINT_SECONDS", 0)
        patch.setattr(Task, "windows", failing_draw)
        with pytest.raises(KeyboardInterrupt):
            yield
