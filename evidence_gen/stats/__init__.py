"""Measures, bounds, power and the sweep: pure mathematics on counts."""
