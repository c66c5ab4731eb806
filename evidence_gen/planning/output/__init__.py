"""The points themselves, their file, and the rehearsal of the checks on it."""
