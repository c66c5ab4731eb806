"""Samples of feature vectors, and the discriminator's counts on them."""
