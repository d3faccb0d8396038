"""Measures of models and of texts: metrics, keywords and emerging patterns."""
