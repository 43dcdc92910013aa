"""The one public data set whose publisher's file is too slow to parse in the default suite."""

import runpy
from pathlib import Path

# The folder's name is that of a standard module, so this file cannot be imported.
QUICK = runpy.run_path(str(Path(__file__).resolve().parents[1] / "io" / "test_public_sets.py"))
server = QUICK["server"]


def test_the_published_cattle_agree_with_a_copy_made_in_r(server, shared):
    check = QUICK["test_published_sets_agree_with_copies_made_in_r"]
    check(server, shared / "data", "cattle", (500, 7250), "phenotype1", "phenotype1")
