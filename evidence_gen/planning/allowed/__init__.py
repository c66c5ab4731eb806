"""The points that the ODD allows, as candidates to choose a plan among."""
