"""What a laboratory's delivery holds beside one clean report: repeated samples, other reports, changed headings."""

import numpy as np
import pytest
from genotype_writers import save, zipped
from numpy.testing import assert_array_equal

from gpexplore.io.dataset import read_dataset
from gpexplore.runtime.errors import UserError

IDS = list("abcdef")
# Markers × individuals, with 3 for no call. Allele 1 is the rarer at every marker.
CALLS = np.array([np.roll([0, 0, 1, 2, 0, 3], shift) for shift in range(12)])
NAMES = [f"{100 + j}|F|0-5:A>G-5:A>G" for j in range(12)]
AB = ("AA", "AB", "BB", "--")
LAYOUTS = {
    "dart": (lambda ids: [["AlleleID", *ids]], "021-"),
    "axiom": (lambda ids: [["probeset_id", *(f"{name}.CEL" for name in ids)]], ("0", "1", "2", "-1")),
    "illumina": (lambda ids: [["[Header]"], ["[Data]"], ["", *ids]], AB),
}


def rows(spellings, calls=CALLS):
    return [[name, *(spellings[call] for call in row)] for name, row in zip(NAMES, calls, strict=True)]


def assert_reads(path, expected=CALLS):
    table = save(path.parent / "p.csv", [["id", "y"], *([name, 1.5] for name in IDS)])
    data = read_dataset(path, table)
    assert list(data.ids) == IDS
    assert_array_equal(np.nan_to_num(data.genotypes.calls(), nan=3), expected)
    return " ".join(data.notes)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_sample_typed_twice_is_merged(layout, tmp_path):
    header, spellings = LAYOUTS[layout]
    again, expected = CALLS[:, 0].copy(), CALLS.copy()
    again[[0, 1, 2]] = 1, 0, 3  # one differs, one fills a gap, and one is a gap
    expected[[0, 1], 0] = 3, 0
    path = save(tmp_path / "g.csv", header([*IDS, "a"]) + rows(spellings, np.c_[CALLS, again]))
    assert "1 sample typed more than once (a); the 1 that disagree" in assert_reads(path, expected)
    save(path, header([*IDS, "a"]) + rows(spellings, np.c_[CALLS, CALLS[:, 2]]))
    with pytest.raises(UserError, match=r"duplicate ids whose calls disagree \(a\)"):
        read_dataset(path)
    with pytest.raises(UserError):
        read_dataset(save(path, header([*IDS, "a"])))


@pytest.mark.parametrize(
    ("layout", "other"),
    [
        ("dart", [["AlleleID", *IDS], *rows((12, 7, 31, 0))]),
        ("axiom", [["probeset_id", *(f"{name}.CEL" for name in IDS)], *rows(("0.00000", "0.00000", "0.0012", "0.4"))]),
        ("axiom", [["probeset_id", "CR", "FLD", "CopyNumIssue"], *([name, 99.1, 5.5, 0] for name in NAMES)]),
    ],
)
def test_reports_without_calls_are_passed_over_in_a_zip(layout, other, tmp_path):
    header, spellings = LAYOUTS[layout]
    (folder := tmp_path / "order").mkdir()
    save(folder / "calls.csv", header(IDS) + rows(spellings))
    with pytest.raises(UserError, match=r"no\w? calls"):
        read_dataset(save(folder / "other.csv", other))
    assert "the calls are in calls.csv." in assert_reads(zipped(folder, tmp_path / "order.zip"))


def test_a_dart_deliverys_presence_and_absence_serve_only_where_it_has_no_snps(tmp_path):
    (folder := tmp_path / "order").mkdir()
    scores = ([900 + j, 1, 1, *row] for j, (_, *row) in enumerate(rows("011-")))
    save(folder / "Report_SilicoDArT.csv", [["CloneID", "CallRate", "Reproducibility", *IDS], *scores])
    assert_reads(zipped(folder, tmp_path / "alone.zip"), np.where(CALLS == 1, 2, CALLS))
    save(folder / "Report_SNP.csv", [["AlleleID", *IDS], *rows("021-")])
    notes = assert_reads(zipped(folder, tmp_path / "both.zip"))
    assert "Report_SilicoDArT.csv scores only presence" in notes and "the two homozygotes" not in notes


@pytest.mark.parametrize(
    "table",
    [
        [["Marker", *IDS], *rows("021-")],
        [["Marker", *IDS], *rows(("0", "1", "2", "NA"))],
        [["*", *["order"] * 6], ["*", *range(6)], ["Marker", *IDS], *rows("021-")],
        [["probeset_id", "a", "b", *(f"{name}.CEL" for name in IDS[2:])], *rows(("0", "1", "2", "-1"))],
        [["probeset_id", *IDS, "CR", "FLD"], *([*row, 99.1, 5.5] for row in rows(("0", "1", "2", "-1")))],
        [["Probe Set ID", *(f"{name}.AxiomGT1.chp Call Codes" for name in IDS)], *rows((*AB[:3], "NoCall"))],
        [
            ["DNA \\ Assay", *NAMES],
            *([name, *np.array(["X:X", "X:Y", "Y:Y", "?"])[own]] for name, own in zip(IDS, CALLS.T, strict=True)),
        ],
        [
            ["[Header]"],
            ["[Data]"],
            ["SNP Name", "Sample ID", "GType"],
            *([NAMES[j], IDS[i], (*AB[:3], "NC")[call]] for (j, i), call in np.ndenumerate(CALLS)),
        ],
    ],
    ids=[
        "dart",
        "recoded dart",
        "starred dart",
        "renamed axiom",
        "axiom with quality",
        "console",
        "kasp by dye",
        "gtype",
    ],
)
def test_other_headings_and_spellings(table, tmp_path):
    assert_reads(save(tmp_path / "g.csv", table))


def test_a_kasp_grid_names_the_columns_that_it_leaves(tmp_path):
    calls = np.array(["A:A", "A:G", "G:G", "?"])[CALLS.T]
    body = ([name, "P1", *own, "sown late"] for name, own in zip(IDS, calls, strict=True))
    path = save(tmp_path / "g.csv", [["DNA \\ Assay", "Plate", *NAMES, "Remarks"], *body])
    assert "are not calls: Plate, Remarks." in assert_reads(path)


def test_a_ped_whose_alleles_are_0_and_1(tmp_path):
    save(tmp_path / "g.map", [[1, name, 0, j + 1] for j, name in enumerate(NAMES)], " ")
    calls = np.array(["1 1", "0 1", "0 0", "9 9"])[CALLS.T]
    assert_reads(save(tmp_path / "g.ped", [[n, n, 0, 0, 0, -9, *own] for n, own in zip(IDS, calls, strict=True)], " "))


@pytest.mark.parametrize("form", ["{0}_{0}", "0_{0}"])
def test_a_vcf_from_plink_joins_by_iid(form, tmp_path):
    header = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT", *map(form.format, IDS)]
    sites = enumerate(rows(("0/0", "0/1", "1/1", "./.")), 1)
    body = [[1, bp, name, "A", "G", ".", ".", ".", "GT", *calls] for bp, (name, *calls) in sites]
    assert_reads(path := save(tmp_path / "g.vcf", [header, *body], "\t"))
    assert read_dataset(path).ids[0] == form.format("a")


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        ("y", [0] * 60 + list(range(1, 30))),
        ("y", [0, 1] * 20),
        ("y", [0, 0, *range(88, 100), 100, 100]),
        ("y", [0, 0, *np.linspace(0.85, 1, 10), 1]),
        ("Lodging (%)", [0] * 30 + list(range(70, 90))),
        ("infected_pct", [99, 99, *range(20)]),
        ("eggCount", [0] * 30 + list(range(25, 36))),
        ("N dose", [0] * 9 + list(range(100, 121))),
        ("rust score", [9, 9, *np.arange(1, 5, 0.5)]),
    ],
)
def test_counts_and_percentages_keep_the_ends_of_their_scales(heading, values, tmp_path):
    calls = save(tmp_path / "g.csv", [["AlleleID", *IDS], *rows("021-")])
    table = save(tmp_path / "p.csv", [["id", heading], *(["a", f"{value:g}"] for value in values)])
    assert read_dataset(calls, table).phenotypes.numbers(heading)[0] == pytest.approx(values, abs=1e-5)


def test_999_is_no_percentage(tmp_path):
    calls = save(tmp_path / "g.csv", [["AlleleID", *IDS], *rows("021-")])
    table = save(tmp_path / "p.csv", [["id", "lodging"], *(["a", value] for value in (999, 999, *range(20)))])
    with pytest.raises(UserError, match='missing="999"'):
        read_dataset(calls, table).phenotypes.numbers("lodging")
