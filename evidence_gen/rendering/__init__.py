"""Step 5, render: results to figures, HTML, PDF and exports. Decides nothing, and reads no data."""
