"""Builds and measures the model. Needs the `train` extra."""
