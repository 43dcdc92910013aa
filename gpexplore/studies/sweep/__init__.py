"""Many scenarios in one table: on threads, processes or a cluster, and resumable from the table's file."""

from gpexplore.studies.sweep.api import run_cells, sweep

__all__ = ["run_cells", "sweep"]
