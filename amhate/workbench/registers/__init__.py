"""How casual, neutral or formal an Amharic text is, learnt from a small seed by self-training."""
