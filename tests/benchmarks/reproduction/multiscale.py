"""The multi-scale paper's experiments: sets E and F."""

from brinell_training.augmenters import PLAIN_AUGMENTERS
from brinell_training.multiscale.scales import LENGTHS
from tests.benchmarks.reproduction.sets import LEAK_FREE, SPLITS
from tests.benchmarks.reproduction.tables import Column, Table, across, gan_columns, varying
from tests.benchmarks.reproduction.trials import Trial

BASE = Trial("multiscale", "F", LEAK_FREE, "ms-pgan")
BOTH = ("precision", "accuracy")
BY_SPLIT = across("split", SPLITS, BOTH)
PAPER_AUGMENTERS = ("none", "smote", "dcgan-gp", "ms-pgan")
CLASSIFIERS = {
    "VMD-SVM": "svm-200",
    "Auto-encoder DNN": "auto-encoder",
    "1D-CNN": "cnn",
    "BiLSTM": "bilstm",
    "ResNet": "resnet",
    "MACNN-BiLSTM": "own",
}

TABLES = [
    Table(
        "multiscale",
        "Multi-scale method on CWRU: mean precision / mean recall",
        BASE,
        lines=varying("set", "EF"),
        columns=BY_SPLIT,
        seeds=3,
        paper={"E": "98.49 / 98.47", "F": "98.07 / 98.03"},
    ),
    Table(
        "multiscale-augmenters",
        "MS-PGAN against plain augmenters, set F: mean precision / mean recall",
        BASE,
        lines=varying("augmenter", (*PLAIN_AUGMENTERS, "ms-pgan")),
        columns=BY_SPLIT,
        seeds=3,
    ),
    Table(
        "multiscale-gans",
        "GANs of spectra and ablations, set F, leak-free",
        BASE,
        lines={
            "MS-PGAN": {},
            "No MMD": {"augmenter": "ms-pgan-no-mmd"},
            "No noise interpolation": {"augmenter": "ms-pgan-no-noise"},
            "DCGAN-GP": {"augmenter": "dcgan-gp"},
            "MS-PGAN, untrained": {"untrained": True},
            "SMOTE": {"augmenter": "smote"},
            "Real windows, oversampled": {"augmenter": "oversample"},
        },
        columns=gan_columns(*BOTH),
    ),
    Table(
        "multiscale-svm",
        "An SVM on each scale, set F, leak-free: mean precision / mean recall",
        BASE,
        lines={
            **varying("augmenter", PAPER_AUGMENTERS),
            **{f"{x} alone": {"augmenter": x, "added_only": True} for x in PAPER_AUGMENTERS[1:]},
        },
        columns={f"{bins} bins": Column({"classifier": f"svm-{bins}"}, BOTH) for bins in LENGTHS},
    ),
    Table(
        "multiscale-classifiers",
        "Classifiers of spectra, set F, leak-free: mean precision / mean recall",
        BASE,
        lines={title: {"classifier": name} for title, name in CLASSIFIERS.items()},
        columns=across("augmenter", ("none", "ms-pgan"), BOTH),
    ),
    Table(
        "multiscale-hit-mfs",
        "Multi-scale method on hit-mfs, at the ratio of set F: mean precision / mean recall",
        BASE,
        lines={x: {"augmenter": x, "rig": "hit-mfs"} for x in ("none", "oversample", "ms-pgan")},
        columns=BY_SPLIT,
    ),
]
