"""The files that a scan writes."""

import json

from gpexplore.genetics.grm import GRMS
from gpexplore.io.results.outputs import csv_text
from gpexplore.io.wording import listed
from gpexplore.models.association import SCANS
from gpexplore.pipeline.provenance import Origin
from gpexplore.plots.chart.quantiles import ABOUT_QQ, qq_chart
from gpexplore.plots.pages.gwas import charts
from gpexplore.plots.render.documents import render
from gpexplore.studies.gwas.scan import Association

TABLE, SUMMARY, REPORT = "gwas.csv", "summary.json", "report.html"
ROWS_LISTED = 20


def scan_files(found: Association, origin: Origin) -> dict[str, bytes]:
    summary = json.dumps({**found.summary, "notes": found.notes}, indent=2, allow_nan=False) + "\n"
    return {TABLE: csv_text(found.table).encode(), SUMMARY: summary.encode(), REPORT: scan_report(found, origin)}


def scan_report(found: Association, origin: Origin) -> bytes:
    return render(
        "gwas/report.html.jinja",
        origin=origin,
        headline=charts.scan_headline(found),
        design=charts.scan_design(found),
        cautions=found.cautions,
        notes=[note for note in found.notes if note not in found.cautions],
        figures=[
            (charts.manhattan_chart(found), charts.ABOUT_MANHATTAN),
            (qq_chart(found.scan.quantiles()), ABOUT_QQ),
        ],
        markers=charts.markers_table(found, ROWS_LISTED),
        about_markers=charts.ABOUT_MARKERS,
        methods=_methods(found),
        command=origin.command(found.columns, found.analysis, verb="gwas"),
    )


def _methods(found: Association) -> str:
    summary, analysis, columns = found.summary, found.analysis, found.columns
    scan, grm = SCANS[analysis.scan], GRMS[analysis.grm]
    fixed = listed(["an intercept", *columns.fixed, *[f"{analysis.pcs} principal components"] * bool(analysis.pcs)])
    how = f"by a t test of the regression on it of what {fixed} left of the phenotypes ({scan.citation})."
    if scan.fits_relationships:
        terms = [name.removeprefix("var_") for name in summary if name.startswith("var_") and name != "var_e"]
        how = (
            f"by a score test ({scan.citation}) in a mixed model with {fixed} as fixed, and random terms "
            f"({', '.join(terms)}) whose variances were estimated once by REML (h² = {summary['h2']:.2f}). "
            f"Relationships were those of the “{grm.label}” matrix ({grm.citation}) from all these markers."
        )
    return (
        f"Each of {summary['n_tested']:,} markers with a minor allele frequency of at least {analysis.maf:g} was "
        f"tested on {summary['n_records']:,} records of {summary['trait']} in gpexplore {summary['version']}, {how} "
        f"Missing calls took their marker's mean. The genomic inflation factor λ was {summary['lambda']:.2f}."
    )
