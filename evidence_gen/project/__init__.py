"""Step 1, project: `evidence.yaml` to frozen, validated models and the ODD's geometry. Reads no data."""
