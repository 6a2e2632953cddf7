"""Augmentation of the raw signal by what physically changes around a machine."""
