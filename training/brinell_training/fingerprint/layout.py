"""Where each part lies in a row of the `Fingerprint` transform's features."""

from brinell.signal.fingerprint import IMPULSIVENESS_FEATURES, RHYTHM_FEATURES
from brinell.signal.lines import line_count
from brinell.signal.spectra import band_bins, band_count

IMPACT_FEATURES = IMPULSIVENESS_FEATURES + 2 * RHYTHM_FEATURES


class Layout:
    def __init__(self, window: int) -> None:
        self.bands, self.band_bins = band_count(window), band_bins(window)
        self.line_count = line_count(window)
        self.speed = self.bands + IMPACT_FEATURES
        self.spectrum = slice(self.bands)
        self.impacts = slice(self.bands, self.speed)  # the impulsiveness, then the rhythm
        self.rhythm = slice(self.bands + IMPULSIVENESS_FEATURES, self.speed)
        self.by_order = slice(self.rhythm.start, self.rhythm.start + RHYTHM_FEATURES)
        self.sound = slice(self.speed)  # the spectrum and the impacts
        self.lines = slice(self.speed + 1, None)
