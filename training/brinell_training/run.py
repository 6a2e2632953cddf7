"""A training run from end to end: load, split, learn, export, report."""

import logging
from pathlib import Path

from brinell.allocator import keep_working_memory
from brinell.diagnosis.classifier import RATE_TOLERANCE
from brinell.ingest.manifest import read_manifest
from brinell_training.dataset import Dataset
from brinell_training.folder import RunFolder
from brinell_training.learning import FALLBACK_AUGMENTER, learn
from brinell_training.loading import drop_short, load_dataset
from brinell_training.method import Method
from brinell_training.methods import find_augmenter, find_method, with_options
from brinell_training.options import RunOptions
from brinell_training.outcome import Outcome
from brinell_training.report import write_report
from brinell_training.session import Session
from brinell_training.simulated.classes import add_defects
from brinell_training.simulated.plan import plan_simulation, wanted_window
from brinell_training.splits import split_dataset

log = logging.getLogger(__name__)

_PROBES_PER_CLASS = 4


def train(manifest: Path, out: Path, options: RunOptions) -> Outcome:
    """Write the model and the report into `out`, resuming any interrupted run there."""
    keep_working_memory()
    options, method, data = _prepare(manifest, options)
    split = split_dataset(data, method.window)
    plan = plan_simulation(data, method.window, options)
    folder = RunFolder(out)
    with folder.claimed(options, data):
        session = Session(options.seed, options.effort, folder.checkpoints)
        log.info(
            "%s: %d classes, %.1f s of signal, on %s",
            *(options.method, len(data.labels), data.seconds().sum(), session.device),
        )
        if plan:
            method, data, split = add_defects(plan, method, data, split, session)
        outcome = learn(method, data, split, options, session, plan)
        probes = data.tile(method.window, method.window, _PROBES_PER_CLASS)
        folder.save(options, outcome.card, outcome.network, probes)
        log.info("exporting")
        folder.export()
        write_report(outcome, folder.report)
    return outcome


def _prepare(manifest: Path, options: RunOptions) -> tuple[RunOptions, Method, Dataset]:
    method = find_method(options)
    find_augmenter(method, options.augment or FALLBACK_AUGMENTER)  # fail before reading any data
    entries, tailor = read_manifest(manifest), method.tailor
    data = load_dataset(entries, options.sample_rate, tailor.shortest if tailor else method.window)
    if data.lowest_rate < data.rate * RATE_TOLERANCE:
        if tailor and "sample_rate" not in options.model_fields_set:
            log.warning("the model will take %g Hz, like the slowest recording", data.lowest_rate)
            return _prepare(manifest, options.model_copy(update={"sample_rate": data.lowest_rate}))
        log.warning(
            "some recordings are sampled at %g Hz, below the model's %g Hz, and their bandwidth "
            "may give their class away; --sample-rate %g avoids that",
            *(data.lowest_rate, data.rate, data.lowest_rate),
        )
    if tailor:
        window = wanted_window(data, method.window, options)
        method = with_options(tailor.fit(data, window), options)
    return options, method, drop_short(data, method.window)
