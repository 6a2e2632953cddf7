"""The dual-branch paper's experiments: sets A to D."""

from brinell_training.augmenters import PLAIN_AUGMENTERS
from tests.benchmarks.reproduction.sets import LEAK_FREE, SPLITS
from tests.benchmarks.reproduction.tables import Table, across, gan_columns, varying
from tests.benchmarks.reproduction.trials import Trial

BASE = Trial("scalogram", "D", LEAK_FREE, "dual-branch")
BY_SPLIT = across("split", SPLITS)
CLASSIFIERS = {
    "AlexNet": "alexnet",
    "VGG": "vgg",
    "MobileNet": "mobilenet",
    "Auxiliary classifier": "own",
}

TABLES = [
    Table(
        "scalogram",
        "Dual-branch method on CWRU: accuracy",
        BASE,
        lines=varying("set", "ABCD"),
        columns=BY_SPLIT,
        seeds=3,
        mean_line="Mean",
        paper={"A": "100", "D": "98.65", "Mean": "99.35"},
    ),
    Table(
        "scalogram-augmenters",
        "The dual-branch GAN against plain augmenters, set D: accuracy",
        BASE,
        lines=varying("augmenter", (*PLAIN_AUGMENTERS, "dual-branch")),
        columns=BY_SPLIT,
        seeds=3,
    ),
    Table(
        "scalogram-gans",
        "GANs of images and ablations, set D, leak-free",
        BASE,
        lines={
            "Dual-branch": {},
            "No frequency branch": {"augmenter": "no-frequency-branch"},
            "No attention": {"augmenter": "no-attention", "classifier": "no-attention"},
            **{x.upper(): {"augmenter": x} for x in ("cwgan-gp", "acgan", "dcgan-gp", "dcgan")},
            "Dual-branch, untrained": {"untrained": True},
            "SMOTE": {"augmenter": "smote"},
            "Real windows, oversampled": {"augmenter": "oversample"},
        },
        columns=gan_columns("accuracy"),
    ),
    Table(
        "scalogram-classifiers",
        "Classifiers of images, set D, leak-free: accuracy",
        BASE,
        lines={title: {"classifier": name} for title, name in CLASSIFIERS.items()},
        columns=across("augmenter", ("none", "dual-branch")),
    ),
    Table(
        "scalogram-hit-mfs",
        "Dual-branch method on hit-mfs, at the ratio of set D: accuracy",
        BASE,
        lines={
            x: {"augmenter": x, "rig": "hit-mfs"} for x in ("none", "oversample", "dual-branch")
        },
        columns=BY_SPLIT,
    ),
]
