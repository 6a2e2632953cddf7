"""Fault classes for a machine that has no recordings of them."""
