"""From `evidence.yaml` to frozen, validated models. Reads no data."""
