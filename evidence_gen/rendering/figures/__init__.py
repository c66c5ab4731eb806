"""The figures, as SVG through matplotlib."""
