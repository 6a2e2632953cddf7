"""The multi-scale paper's experiments: sets E and F."""

from brinell_training.multiscale.scales import LENGTHS
from tests.benchmarks.reproduction.sets import LEAK_FREE, LEAKY, SPLITS
from tests.benchmarks.reproduction.tables import Table, varying
from tests.benchmarks.reproduction.trials import Trial

BASE = Trial("multiscale", "F", LEAK_FREE, "ms-pgan")
BY_SPLIT = varying("split", SPLITS)
PRECISION_AND_RECALL = ("precision", "accuracy")
PLAIN = ("none", "class-weights", "oversample", "smote")
GANS = ("dcgan-gp", "ms-pgan-no-mmd", "ms-pgan-no-noise", "ms-pgan")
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
        lines={
            "E, rebalanced by MS-PGAN": {"set": "E"},
            "F, rebalanced by MS-PGAN": {"set": "F"},
            "E, as it is": {"set": "E", "augmenter": "none"},
            "F, as it is": {"set": "F", "augmenter": "none"},
        },
        columns=BY_SPLIT,
        measures=PRECISION_AND_RECALL,
        seeds=lambda trial: 3 if trial.set == "F" else 1,
    ),
    Table(
        "multiscale-generated",
        "MACNN-BiLSTM on added fault samples alone, set F, leak-free: accuracy / copies",
        BASE,
        lines=varying("augmenter", (*reversed(GANS), "smote")),
        columns={"CWRU": {"added_only": True}},
        measures=("accuracy", "copies"),
    ),
    Table(
        "multiscale-augmenters",
        "Augmenters and ablations with MACNN-BiLSTM, set F: mean precision / mean recall",
        BASE,
        lines=varying("augmenter", PLAIN + GANS),
        columns=BY_SPLIT,
        measures=PRECISION_AND_RECALL,
    ),
    Table(
        "multiscale-hit-mfs",
        "Multi-scale method on hit-mfs, at the ratio of set F: mean precision / mean recall",
        BASE,
        lines={x: {"augmenter": x, "rig": "hit-mfs"} for x in ("none", "oversample", "ms-pgan")},
        columns=BY_SPLIT,
        measures=PRECISION_AND_RECALL,
    ),
    Table(
        "multiscale-svm",
        "An SVM on each scale, set F, leak-free: mean precision / mean recall",
        BASE,
        lines={
            **varying("augmenter", PAPER_AUGMENTERS),
            **{f"{x} alone": {"augmenter": x, "added_only": True} for x in PAPER_AUGMENTERS[1:]},
        },
        columns={f"{bins} bins": {"classifier": f"svm-{bins}"} for bins in LENGTHS},
        measures=PRECISION_AND_RECALL,
    ),
    Table(
        "multiscale-classifiers",
        "Classifiers of spectra, set F: mean precision / mean recall",
        BASE,
        lines={title: {"classifier": name} for title, name in CLASSIFIERS.items()},
        columns={
            f"{augmenter}, {split}": {"augmenter": augmenter, "split": split}
            for split in (LEAKY, LEAK_FREE)
            for augmenter in ("none", "ms-pgan")
        },
        measures=PRECISION_AND_RECALL,
    ),
]
