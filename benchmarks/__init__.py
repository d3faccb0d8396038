"""Measurements. Run each as a module, such as `python -m benchmarks.bot`."""
