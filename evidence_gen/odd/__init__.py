"""The ODD as geometry: axes, regions, targets and subjects. Follows from the project file alone."""
