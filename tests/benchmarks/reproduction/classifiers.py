"""Classifiers by name. Each takes a task, an augmentation and features, and predicts labels."""

from dataclasses import replace
from functools import partial

import numpy as np
import torch
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from torch import nn

from brinell_export.scoring import score_features
from brinell_training.fitting import fit
from brinell_training.gan import descend
from brinell_training.method import Fitting
from brinell_training.multiscale.scales import LENGTHS, SCALES
from brinell_training.scalogram.attention import ShuffleAttention
from tests.benchmarks.reproduction import networks

OWN = "own"  # the method's own classifier
RIVAL_FITTING = Fitting(steps=1200)
PRETRAINING_STEPS = 1000


def own(task, augmentation, features):
    return score_features(fit(task, augmentation), features).logits.argmax(axis=1)


def without_attention(task, augmentation, features):
    """The dual-branch method's classifier, less its shuffle attention."""

    def network(classes):
        critic = task.method.network(classes)
        kept = (layer for layer in critic.layers if not isinstance(layer, ShuffleAttention))
        critic.layers = nn.Sequential(*kept)
        return critic

    return own(replace(task, method=replace(task.method, network=network)), augmentation, features)


def rival(network, task, augmentation, features, weights=None):
    method = replace(task.method, network=network, fitting=RIVAL_FITTING)
    return own(replace(task, method=method), replace(augmentation, weights=weights), features)


def auto_encoder(task, augmentation, features):
    """Learn to reconstruct the spectra, then to classify them."""
    stage = task.session.stage("auto-encoder")
    network = networks.AutoEncoderDnn(task.classes).to(task.session.device)
    optimiser = torch.optim.Adam(network.parameters())
    spectra = _training_samples(task, augmentation).features
    steps = task.session.scaled(PRETRAINING_STEPS)
    for _ in stage.steps(steps, network=network, optimiser=optimiser):
        batch = spectra[stage.rng.integers(len(spectra), size=RIVAL_FITTING.batch)]
        descend(optimiser, network.reconstruction_error(task.session.tensor(batch)))
    return rival(networks.AutoEncoderDnn, task, augmentation, features, network.state_dict())


def svm(scale, task, augmentation, features):
    samples = _training_samples(task, augmentation)
    weights = np.ones(len(samples))
    if augmentation.draw_weights is not None:
        weights[: len(task.real)] = augmentation.draw_weights[task.real.labels]
    if augmentation.loss_weights is not None:
        weights *= augmentation.loss_weights[samples.labels]
    samples, weights = samples[weights > 0], weights[weights > 0]
    model = make_pipeline(StandardScaler(), SVC())
    model.fit(samples.features[:, scale], samples.labels, svc__sample_weight=weights)
    return model.predict(features[:, scale])


def _training_samples(task, augmentation):
    return task.real + augmentation.samples if augmentation.samples else task.real


CLASSIFIERS = {
    OWN: own,
    "no-attention": without_attention,
    **{f"svm-{bins}": partial(svm, scale) for bins, scale in zip(LENGTHS, SCALES, strict=True)},
    "auto-encoder": auto_encoder,
    "cnn": partial(rival, networks.cnn),
    "bilstm": partial(rival, networks.BiLstm),
    "resnet": partial(rival, networks.resnet),
    "alexnet": partial(rival, networks.alexnet),
    "vgg": partial(rival, networks.vgg),
    "mobilenet": partial(rival, networks.mobilenet),
}
