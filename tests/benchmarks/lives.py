"""Warning of failure on seven bearings that were run to the end, against a plain RMS rule."""

from statistics import median

import numpy as np

from brinell.alarms.alarm import Alarm, AlarmTiming
from brinell.diagnosis.verdict import Status, Verdict
from tests.support.data import data_folder
from tests.support.plant import Watched
from tests.support.recordings import IMS, ims_life, pronostia_lives

LEARN = 60


def rms_rule(verdicts):
    """Twice the baseline RMS: its first crossing, and its last alarm under the agent's timing."""
    levels = np.array([verdict.indicators["rms"] for verdict in verdicts])
    above = levels > 2 * levels[:LEARN].mean()
    alarm = Alarm(AlarmTiming())
    for index, high in enumerate(above):
        alarm.update(Verdict(index, Status.ANOMALY if high else Status.HEALTHY))
    return int(above.argmax()), alarm.active and int(alarm.active.since)


def ims(learn):
    for name, orders in (("with fault orders", IMS), ("without", {})):
        sensor = Watched(learn=learn, **orders)
        verdicts = sensor.feed(ims_life(data_folder()))
        named = next((i for i, v in enumerate(verdicts) if v.label == "outer_race"), None)
        print(
            f"IMS {name}: raised {sensor.when('raised')}, cleared {sensor.when('cleared')}, "
            f"outer_race from {named}, parts {sorted({p for v in verdicts for p in v.location})}, "
            f"last two {[str(v.status) for v in verdicts[-2:]]}"
        )
    print("  the RMS rule first crosses at", rms_rule(verdicts)[0])


def pronostia(learn):
    leads = []
    for name, life in pronostia_lives(data_folder()):
        sensor = Watched(learn=learn)
        crossing, lasting = rms_rule(sensor.feed(life))
        raised = sensor.when("raised")
        lead = len(life) - raised[-1] if sensor.track.alarm.active else 0
        leads.append((lead, len(life) - lasting if lasting else 0, len(life) - crossing))
        print(
            f"{name}: {len(life)} bursts, raised {raised}, cleared {sensor.when('cleared')}, "
            f"lead {lead}; RMS rule {leads[-1][1]}, from its first crossing {leads[-1][2]}"
        )
    print(
        "median leads in bursts of 10 s:", *(median(column) for column in zip(*leads, strict=True))
    )


if __name__ == "__main__":
    for period in (LEARN, None):
        print(f"learn = {period or 'default'}")
        ims(period)
        pronostia(period)
