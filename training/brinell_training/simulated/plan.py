"""Whether to simulate faults, which ones, and what the model must then say about itself."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from pydantic import JsonValue

from brinell.diagnosis.bearing import Orders, Part
from brinell.diagnosis.card import REAL_FAULTS, SIMULATED_FAULTS
from brinell.diagnosis.verdict import NORMAL
from brinell.errors import BrinellError
from brinell.ingest.manifest import ORDERS
from brinell.ingest.segmenter import SHORTEST_SECONDS
from brinell_training.dataset import Dataset, Segment
from brinell_training.options import DEFAULT_METHOD, RunOptions

HEALTHY = 0  # `normal` is always the first label
MIN_IMPACTS = 4  # of the slowest defect in a window; fewer show no pace
MAX_IMPACT_SHARE = 0.1  # of the sample rate; faster impacts run into each other
MAX_ORDER = 16.0  # where the fingerprint's order axis ends
ORDER_TOLERANCE = 1.02  # between rows, as rounding gives
_WINDOW_SECONDS = 0.45  # two to a measurement
_SLOW_WINDOW_SECONDS = 0.8
_AMPLE_IMPACTS = 12


@dataclass(frozen=True)
class Plan:
    orders: Orders
    rpm: float  # the usual speed, for healthy signal that has none
    labels: Mapping[Part, str]  # of each part to simulate, as the manifest spells it if it does
    real_faults: tuple[str, ...]

    @property
    def warning(self) -> str:
        unseen = ", ".join(each for each in self.labels.values() if each not in self.real_faults)
        caveat = (
            f"Figures for {', '.join(self.labels.values())} count simulated defects as real "
            "samples, and are no promise for real defects."
        )
        if not self.real_faults:
            return f"This model has seen no real fault. {caveat}"
        return f"This model has seen no real fault of {unseen}. {caveat}" if unseen else caveat

    @property
    def facts(self) -> dict[str, JsonValue]:
        """For the card."""
        return {
            REAL_FAULTS: list(self.real_faults),
            SIMULATED_FAULTS: list(self.labels.values()),
            "note": self.warning,
        }


def plan_simulation(data: Dataset, window: int, options: RunOptions) -> Plan | None:
    """Unless told, simulate where the faults given, if any, are some parts of the bearing."""
    faults = tuple(label for label in data.labels if label != NORMAL)
    if options.simulate is False:
        if not faults:
            raise BrinellError(f"every row is {NORMAL!r}: add faults, or drop --no-simulate")
        return None
    if options.simulate or not faults:
        return _plan(data, window, faults)
    try:
        plan = _plan(data, window, faults)
    except _ObstacleError:
        return None
    incomplete = set(faults) < set(plan.labels.values())
    return plan if incomplete and options.method == DEFAULT_METHOD else None


def wanted_window(data: Dataset, usual: int, options: RunOptions) -> int:
    """Pace takes longer to tell than timbre, so simulation wants more than the `usual` samples."""
    short, long = (round(each * data.rate) for each in (_WINDOW_SECONDS, _SLOW_WINDOW_SECONDS))
    plan = None if options.window else plan_simulation(data, long, options)
    if plan is None:
        return usual
    impacts = _WINDOW_SECONDS * min(plan.orders.strikes.values()) * plan.rpm / 60
    return short if impacts >= _AMPLE_IMPACTS else long


class _ObstacleError(BrinellError):
    def __init__(self, obstacle: str) -> None:
        super().__init__(f"cannot simulate faults on the healthy signal: {obstacle}")


def _plan(data: Dataset, window: int, faults: tuple[str, ...]) -> Plan:
    healthy = [each for each in data.segments if data.labels[each.label] == NORMAL]
    orders = Orders(*(_order(healthy, name) for name in ORDERS))
    speeds = [each.rpm for each in healthy if each.rpm]
    if not (speeds and orders.strikes):
        raise _ObstacleError(
            f"it takes {NORMAL!r} rows, at least a window long, with rpm and with bpfo, bpfi or bsf"
        )
    _check_pace(orders, speeds, window, data.rate)
    spellings = {re.sub(r"[ -]", "_", label.casefold()): label for label in faults}
    labels = {part: spellings.get(part, part.value) for part in orders.strikes}
    return Plan(orders, median(speeds), labels, faults)


def _order(healthy: Sequence[Segment], name: str) -> float | None:
    given: list[float] = [order for each in healthy if (order := getattr(each, name))]
    if given and max(given) > ORDER_TOLERANCE * min(given):
        raise _ObstacleError(
            f"{name} is both {min(given):g} and {max(given):g}; "
            "train a model for each type of bearing"
        )
    return median(given) if given else None


def _check_pace(orders: Orders, speeds: Sequence[float], window: int, rate: float) -> None:
    slowest, fastest = min(orders.strikes.values()), max(orders.strikes.values())
    if fastest > MAX_ORDER:
        raise _ObstacleError(
            f"a defect would strike {fastest:g} times a turn, and the limit is {MAX_ORDER:g}; "
            "bpfo, bpfi and bsf are multiples of the shaft speed, not Hz"
        )
    if fastest * max(speeds) / 60 > MAX_IMPACT_SHARE * rate:
        raise _ObstacleError(
            f"at {max(speeds):g} rpm the impacts run into each other; raise --sample-rate"
        )
    needed = MIN_IMPACTS / (slowest * median(speeds) / 60)
    if needed > window / rate:
        enough = math.ceil(needed * 100) / 100
        bursts = ", and send the agent bursts that long" if enough > SHORTEST_SECONDS else ""
        raise _ObstacleError(
            f"at {median(speeds):g} rpm a window holds fewer than {MIN_IMPACTS} impacts; "
            f"use the default method with --window {enough:g} or more{bursts}"
        )
