"""VMD as its paper states it: one signal, complex spectra, no dual ascent."""

import numpy as np


def plain_vmd(signal, modes, penalty, iterations):
    """The one-sided spectrum of each mode."""
    bins = len(signal) // 2
    spectrum = np.fft.fft(signal.astype(np.float64))[:bins]
    frequency = np.arange(bins) / len(signal)
    centres = 0.5 * np.arange(modes) / modes
    spectra = np.zeros((modes, bins), complex)
    for _ in range(iterations):
        for k in range(modes):
            others = spectra.sum(axis=0) - spectra[k]
            spectra[k] = (spectrum - others) / (1 + penalty * (frequency - centres[k]) ** 2)
            power = np.abs(spectra[k]) ** 2
            centres[k] = frequency @ power / power.sum()
    return spectra
