"""From results to figures, HTML, PDF and exports. Decides nothing, and reads no data."""
