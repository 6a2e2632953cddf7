from collections import defaultdict
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brinell.diagnosis.classifier import Classifier
from brinell.diagnosis.machine import Machine
from brinell.ingest.frame import Continuity
from brinell.ingest.segmenter import Segmenter, join
from brinell.pipeline import Pipeline
from brinell.simulator import Rig, Simulator
from tests.support.models import tone_card, tone_model
from tests.support.plant import ORDERS

RATE = 25_600  # not the model's, so that resampling takes part
SECONDS = 7


@cache
def failing_machine(seed):
    machine = Simulator(Rig(), RATE, seed)
    return join([machine.stream(3), machine.stream(SECONDS - 3, {"ball": 3})], Continuity.START)


@cache
def classifier():
    return Classifier(tone_model(tone_card().model_dump_json()))


def messages(frame, cuts):
    return [
        replace(
            frame,
            samples=frame.samples[:, start:end],
            time=start / RATE,
            continuity=Continuity.CONTINUES if start else Continuity.START,
        )
        for start, end in pairwise([0, *sorted(cuts), frame.length])
    ]


def findings(batches):
    pipeline = Pipeline()
    for name in ("pump", "other"):
        pipeline.add_sensor(name, Machine(**ORDERS, learn=2), classifier())
    segmenters, outcomes = defaultdict(Segmenter), []
    for batch in batches:
        ready = [(name, cut) for name, frame in batch for cut in segmenters[name].push(frame)]
        outcomes += pipeline.judge(ready)
    ours = [outcome for outcome in outcomes if outcome.sensor == "pump"]
    changes = [outcome.event and outcome.event.change for outcome in ours]
    verdicts = [replace(outcome.verdict, time=0, confidence=0) for outcome in ours]
    rounded = [(outcome.verdict.time, outcome.verdict.confidence) for outcome in ours]
    return changes, verdicts, np.array(rounded)


@cache
def uncut():
    return findings([[("pump", failing_machine(0))]])


@settings(max_examples=20)
@given(cuts=st.sets(st.integers(1, SECONDS * RATE - 1), max_size=60), batched=st.booleans())
def test_verdicts_depend_neither_on_message_cuts_nor_on_other_sensors(cuts, batched):
    pump, other = (messages(failing_machine(seed), cuts) for seed in (0, 1))
    batches = [
        [("other", theirs), ("pump", ours)] for theirs, ours in zip(other, pump, strict=True)
    ]
    if batched:
        batches = [[item for batch in batches for item in batch]]
    changes, verdicts, rounded = findings(batches)
    assert len(verdicts) == SECONDS
    assert "raised" in changes
    assert (changes, verdicts) == uncut()[:2]
    assert rounded == pytest.approx(uncut()[2], abs=1e-5)
