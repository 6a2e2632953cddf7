"""Sparkplug B: the protobuf schema, the state of edge nodes, and metrics to packets."""
