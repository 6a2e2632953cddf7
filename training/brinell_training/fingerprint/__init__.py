"""The default method: a fingerprint, a committee of small networks, and a normal-to-fault GAN."""

import logging
import math
from dataclasses import replace
from functools import partial
from statistics import median, median_low

from scipy import fft

from brinell.diagnosis.transforms import Fingerprint
from brinell.errors import BrinellError
from brinell.signal.fingerprint import MIN_WINDOW
from brinell_training.dataset import Dataset
from brinell_training.fingerprint.committee import Committee, measure_reach, memorise_lines
from brinell_training.fingerprint.gan import NormalToFault
from brinell_training.fingerprint.layout import Layout
from brinell_training.method import Fitting, Method, Tailor
from brinell_training.options import RunOptions
from brinell_training.physical.strangers import Strangers
from brinell_training.physical.variation import AMPLE, SCARCE, Variation
from brinell_training.splits import longest_window

log = logging.getLogger(__name__)

WINDOW_SECONDS = 0.2
SHORTEST_SECONDS = 0.04  # to which the window shrinks, unasked, for short recordings
_HOPS_PER_WINDOW = 16
_PLENTY = 25  # windows in a typical class
# Each further step on a few windows learns more of their accidents, so steps grow with the data.
_MAX_STEPS = 2000
_USUAL_CLASSES = 10
_FITTING = Fitting(
    _MAX_STEPS, batch=128, learning_rate=1e-2, weight_decay=0.1, label_smoothing=0.0, pool=1500
)


def fingerprint(options: RunOptions) -> Method:
    rate = options.sample_rate
    usual = max(MIN_WINDOW, fft.prev_fast_len(int(WINDOW_SECONDS * rate), real=True))
    window = round(options.window * rate) if options.window else usual
    if window < MIN_WINDOW:
        raise BrinellError(f"--window must be at least {MIN_WINDOW / rate:.3g} s at {rate:g} Hz")
    shortest = window if options.window else max(MIN_WINDOW, int(SHORTEST_SECONDS * rate))
    tailor = Tailor(shortest, partial(_tailored, shortest))
    return _method(window, Fingerprint(), tailor)


def _tailored(shortest: int, data: Dataset, window: int) -> Method:
    room = longest_window(data)
    if room < window:
        window = max(shortest, fft.prev_fast_len(max(room, 1), real=True))
        log.info("the recordings allow a window of only %.3g s", window / data.rate)
    speeds = [each.rpm for each in data.segments if each.rpm]
    if len(speeds) == len(data.segments):
        transform = Fingerprint(stand_in_rpm=median(speeds))
    else:  # having a speed at all could give the class away
        log.warning(
            "not every row has an rpm, so the model will ignore speed and bear changes less"
        )
        transform = Fingerprint(use_speed=False)
    windows = median_low(data.seconds().tolist()) * data.rate / window
    return replace(
        _method(window, transform),
        fitting=replace(_FITTING, steps=_steps(windows, len(data.labels))),
        draw=AMPLE if windows >= _PLENTY else SCARCE,
    )


def _steps(windows: float, classes: int) -> int:
    steps = _MAX_STEPS * math.sqrt(min(max(windows, 1), _PLENTY) / _PLENTY)
    return round(steps * max(1, classes / _USUAL_CLASSES))


def _method(window: int, transform: Fingerprint, tailor: Tailor | None = None) -> Method:
    layout = Layout(window)
    return Method(
        window=window,
        hop=window // _HOPS_PER_WINDOW,
        transform=transform,
        network=partial(Committee, layout=layout),
        fitting=_FITTING,
        gans={"normal-to-fault": NormalToFault()},
        draw=SCARCE,
        strangers=Strangers(Variation()),
        gan_is_the_method=False,
        tailor=tailor,
        memorise=memorise_lines,
        finish=measure_reach,
        learned=layout.lines.start,
        view=lambda features: features[:, layout.spectrum],
    )
