"""The scan on an existing Dask cluster. Only `--scheduler` imports Dask; docs/cluster.md is the guide."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from evidence_gen.errors import EvidenceError, Problem
from evidence_gen.scan.engine import ScanEngine


@contextmanager
def cluster_engine(address: str, advance: Callable[[int], Any]) -> Iterator[ScanEngine]:
    try:
        from evidence_gen.scan.cluster.connection import connect
        from evidence_gen.scan.cluster.engine import ClusterEngine
    except ImportError as error:
        remedy = "In evidence-gen's folder, run `pip install '.[distributed]'`, here and on the workers."
        raise EvidenceError(Problem(f"a scan on a cluster needs Dask ({error})", remedy)) from None
    with connect(address) as connection:
        yield ClusterEngine(connection, advance)
