"""The scan on an existing Dask cluster. Only `--scheduler` imports this; docs/cluster.md is the guide.

`dispatch` decides what runs where, `link` talks to the scheduler, `worker` runs on workers,
and `checks` holds their software and files against the client's.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from evidence_gen.errors import EvidenceError, Problem
from evidence_gen.scan.engine import Engine


@contextmanager
def cluster_engine(address: str, cache: bool, advance: Callable[[int], Any]) -> Iterator[Engine]:
    """`cache` makes no difference: entries would hold digests, and nothing is left on the workers."""
    try:
        from evidence_gen.scan.cluster.dispatch import ClusterEngine
        from evidence_gen.scan.cluster.link import connect
    except ImportError as error:
        remedy = "In evidence-gen's folder, run `pip install '.[distributed]'`, here and on the workers."
        raise EvidenceError(Problem(f"a scan on a cluster needs Dask ({error})", remedy)) from None
    with connect(address) as link:
        yield ClusterEngine(link, advance)
