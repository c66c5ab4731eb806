"""Projects to copy and run, and the simulator that writes their data."""
