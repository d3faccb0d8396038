"""Builds and compares models on your own data, with the product's reader, metrics and model folder."""
