"""Training: datasets, augmenters, classifiers and reports."""
