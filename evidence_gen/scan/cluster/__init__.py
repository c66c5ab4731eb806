"""The scan on an existing Dask cluster. Only `--scheduler` imports Dask; docs/cluster.md is the guide."""
