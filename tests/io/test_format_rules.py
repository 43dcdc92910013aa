"""What each program means by its codes, and the files that must be refused."""

import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from genotype_writers import WRITERS, Panel, save
from numpy.testing import assert_allclose, assert_array_equal

from gpexplore.io import limits
from gpexplore.io.dataset import ReadOptions, read_dataset
from gpexplore.runtime.errors import UserError

PANEL = Panel.random(1, 30, 20)
nan = np.nan


def edited(path, old, new, count=-1):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, count))
    return path


def said(data, words):
    return any(words in note for note in data.notes)


@pytest.fixture
def sites(write):
    def read(*lines, **options):
        rows = [
            f"1 {10 + k} m{k} A {alt} . . . {rest}"
            for k, line in enumerate(lines)
            for alt, rest in [line.split(" ", 1)]
        ]
        text = "\n".join(["#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT a b c", *rows, ""])
        return read_dataset(write("g.vcf", text.replace(" ", "\t")), options=ReadOptions(**options))

    return read


@pytest.mark.parametrize(
    ("lines", "calls", "note"),
    [
        (["G GT:DP 0/0:0 0/1:10 0/0:."], [[nan, 1, 0]], "1 call without any reads"),
        (["G GT:AD 0/0:0,0 0/1:0,3 0/0:20,0"], [[nan, 1, 0]], "1 call without any reads"),
        (["G GT:DP 0/0:0 1/1:0 0/1:5"], [[0, 2, 1]], "appear to be imputed"),
        (["G GT:DS ./.:0.5 0/1:1.1 1/1:1.9"], [[0.5, 1, 2]], "in place of 1 missing call"),
        (["G GT:DS ./.:0.5 0/0:2 1/1:0"], [[nan, 0, 2]], "1 missing call"),
        (["G,<NON_REF> GT 0/0 0/1 1/1", "G,* GT 0/2 0/1 1/1"], [[0, 1, 2]], "1 multi-allelic marker (m1)"),
        (["G DP 1 2 3", "G GT 0/0 0/1 1/1"], [[0, 1, 2]], "1 site with neither GT nor DS (m0)"),
        (["G GT ./. 0/1 1/1", "G GT . 0/0 1"], [[nan, 1, 2], [nan, 0, 2]], "missing for 1 individual (a: 100%)"),
        (["G GT ./. 0/0/0/1 1/1/1/1", "G DS 3.5 . 0"], [[nan, 1, 4], [3.5, nan, 0]], "tetraploid"),
    ],
)
def test_vcf_fields(sites, lines, calls, note):
    data = sites(*lines)
    assert_array_equal(data.genotypes.calls(), calls)
    assert said(data, note)


def test_a_ploidy_must_fit_the_calls(sites):
    assert sites("G DS 3.5 1 0", ploidy=4).genotypes.frequency == pytest.approx([4.5 / 12])
    with pytest.raises(UserError, match="with 2 alleles and not 4"):
        sites("G GT 0/0 0/1 1/1", ploidy=4)


def test_vcf_across_chunks_keeps_its_line_numbers(tmp_path, monkeypatch):
    monkeypatch.setattr("gpexplore.io.tables.text.CHUNK_BYTES", 100)
    path = WRITERS["vcf"](PANEL, tmp_path)
    assert_array_equal(read_dataset(path).genotypes.calls(), PANEL.dosages)
    with pytest.raises(UserError, match='line 20 has "0/x"'):
        read_dataset(
            edited(path, f"q12z\t{PANEL.ref[12]}\t{PANEL.alt[12]}\t.\tPASS\t.\tGT\t0/0", "q\tA\tG\t.\t.\t.\tGT\t0/x")
        )


@pytest.mark.parametrize(
    ("command", "result"),
    [
        ("bcftools view g.vcf -Ob -o out.bcf", "out.bcf"),
        ("plink2 --vcf g.vcf --make-pgen --out out", "out.pgen"),
        ("plink2 --vcf g.vcf --export A-transpose --out out", "out.traw"),
        ("plink2 --vcf g.vcf --export AD include-alt --out out", "out.raw"),
        ("plink1.9 --vcf g.vcf --double-id --recode A-transpose --out out", "out.traw"),
        ("plink1.9 --vcf g.vcf --double-id --recode transpose 12 --out out", "out.tped"),
    ],
)
def test_files_that_the_makers_programs_write(tmp_path, command, result):
    if not shutil.which(command.split()[0]):
        pytest.skip(f"{command.split()[0]} is not installed")
    if result == "out.pgen":
        pytest.importorskip("pgenlib")
    WRITERS["vcf_with_depths" if result == "out.bcf" else "vcf"](PANEL, tmp_path)
    subprocess.run(
        command.split() + ["--memory", "700"] * ("plink" in command), cwd=tmp_path, check=True, capture_output=True
    )
    data = read_dataset(tmp_path / result)
    calls = data.genotypes.calls()
    assert data.ids == tuple(PANEL.ids)
    assert_array_equal(np.where(calls[:, :1] > 0, 2 - calls, calls), PANEL.dosages)


def test_the_refusal_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pgenlib", None)
    with pytest.raises(UserError, match=r"gpexplore\[pgen\]"):
        read_dataset(WRITERS["pgen"](PANEL, tmp_path))


def test_a_dash_in_a_ped_is_a_deletion_unless_it_is_a_third_allele(tmp_path):
    deletions = Panel(PANEL.ids, PANEL.names, ["-"] * 20, PANEL.alt, PANEL.calls)
    assert_array_equal(read_dataset(WRITERS["ped"](deletions, tmp_path)).genotypes.n_missing, (PANEL.calls < 0).sum(1))
    path = WRITERS["ped"](PANEL, tmp_path)
    path.write_text("".join(line[:22] + line[22:].replace("0", "-") for line in path.read_text().splitlines(True)))
    with pytest.raises(UserError, match="third allele"):
        read_dataset(path)
    assert read_dataset(path, options=ReadOptions(missing_call="-")).genotypes.m == 20


@pytest.mark.parametrize(("codes", "note"), [("021-", "2 as the heterozygote"), ("012-", "FreqHets shows")])
def test_a_dart_report_proves_its_coding(tmp_path, codes, note):
    hets = np.nansum(PANEL.dosages == 1, axis=1) / (PANEL.calls >= 0).sum(axis=1)
    rows = [
        [name, "8:A>G", round(h, 3), 1, 0.5, 1, *row]
        for name, h, row in zip(PANEL.names, hets, PANEL.coded(*codes), strict=True)
    ]
    data = read_dataset(
        save(
            tmp_path / "r.csv",
            [["MarkerName", "SNP", "FreqHets", "OneRatioRef", "PICSnp", "RepAvg", *PANEL.ids], *rows],
        )
    )
    assert_array_equal(data.genotypes.calls(), PANEL.dosages)
    assert said(data, note)


def test_silico_dart(write):
    data = read_dataset(
        write(
            "r.csv",
            "CloneID,CallRate,OneRatio,Reproducibility,a,b,c\n7,1,0.5,1,0,1,-\n7,1,0.5,1,1,1,0\n9,1,1,1,0,0,1\n",
        )
    )
    assert_array_equal(data.genotypes.calls(), [[0, 2, nan], [2, 2, 0], [0, 0, 2]])


def test_kasp_wells_of_one_sample_are_merged(write):
    data = read_dataset(
        write("g.csv", "DNA \\ Assay,k,l,m\na,A:A,-:-,?\na,A:G,-:-,C:T\nb,G:G,TT:-,C:C\nc,A:A,-:-,Bad\n")
    )
    assert_array_equal(data.genotypes.calls(), [[nan, 2, 0], [0, 1, 0], [1, 0, nan]])
    assert said(data, "the 1 that disagree")


def test_rqtl_without_ids_and_with_partial_calls(write):
    path = write("cross.csv", "y,sex,k,l,m\n,,1,1,X\n1.5,f,A,B,H\n2.5,m,D,A,A\n3,m,H,C,B\n")
    data = read_dataset(path, path)
    assert data.ids == data.phenotypes.ids
    assert data.phenotypes.columns == ("y", "sex")
    assert data.genotypes.n_missing.tolist() == [1, 1, 0]


def test_blupf90_fractions_and_its_map(write):
    path = write("snp.dat", "a 0.501.122.00\nb 0.001.000.25\n")
    data = read_dataset(path, marker_map=write("map.txt", "SNP_ID CHR POS\nk 1 9000\nl 1 5000\nm 2 5000\n"))
    assert data.genotypes.map.names.tolist() == ["l", "k", "m"]
    assert_allclose(data.genotypes.calls(), [[1.12, 1], [0.5, 0], [2, 0.25]], rtol=1e-6)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("illumina", "lacks 1 of its 20 markers"),
        ("illumina_matrix", "Num SNPs is 20"),
        ("dart_in_two_rows", "lacks its partner"),
        ("vcftools", "incomplete"),
    ],
)
def test_a_lost_last_line_is_noticed(tmp_path, name, message):
    path = WRITERS[name](PANEL, tmp_path)
    path.write_text("".join(path.read_text().splitlines(True)[:-1]))
    with pytest.raises(UserError, match=message):
        read_dataset(path)


@pytest.mark.parametrize(
    ("spellings", "message"),
    [
        (("A", "H", "B", "Q"), '"Q", which is neither a base'),
        (("A", "H", "B", "C"), '"C", which is neither a base'),
        (("AA", "AG", "GG", "AAAG"), "not a call of 2 alleles"),
        (("0", "1", "2", "3"), "run from 0 to 3"),
        (("0", "1", "2", "5"), '"5", which is not a dosage'),
    ],
)
def test_a_strange_symbol_is_never_a_missing_call(tmp_path, spellings, message):
    path = WRITERS["table"](PANEL, tmp_path, PANEL.coded(*spellings))
    with pytest.raises(UserError, match=message):
        read_dataset(path)
    read = read_dataset(path, options=ReadOptions(missing_call=spellings[-1]))
    assert_array_equal(np.isnan(read.genotypes.calls()), PANEL.calls < 0)


def test_bimbam_names_no_individuals(write):
    with pytest.raises(UserError, match="BIMBAM"):
        read_dataset(write("g.txt", "rs1, A, G, 0.02, 1.5, 2, 0\nrs2, C, T, 1, NA, 0.98, 1\n"))


def test_names_in_a_zip_stay_inside_its_folder_and_its_size_is_bounded(tmp_path, monkeypatch):
    (tmp_path / "in").mkdir()
    with zipfile.ZipFile(tmp_path / "g.zip", "w") as archive:
        archive.writestr("../../escaped.vcf", WRITERS["vcf"](PANEL, tmp_path / "in").read_text())
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "in"))
    assert read_dataset(tmp_path / "g.zip").genotypes.m == 20
    assert not list(tmp_path.rglob("escaped*"))
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", 100)
    with pytest.raises(UserError, match="bytes when unpacked"):
        read_dataset(tmp_path / "g.zip")


def test_a_far_cell_is_refused_before_the_sheet_is_loaded(tmp_path, monkeypatch):
    import openpyxl

    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD900000"] = "id", 1
    book.save(tmp_path / "g.xlsx")
    monkeypatch.setattr("python_calamine.CalamineWorkbook", None)
    with pytest.raises(UserError, match="cells in a sheet"):
        read_dataset(tmp_path / "g.xlsx")


@pytest.mark.parametrize("shape", ["wide", "tall"])
def test_too_many_markers_are_refused_before_any_is_coded(write, monkeypatch, shape):
    monkeypatch.setattr(limits, "MARKERS", 500)
    monkeypatch.setattr("gpexplore.io.genotypes.grid.CallGrid.add", None)
    rows = [["id", *(f"m{k}" for k in range(900))], ["a", *"012" * 300], ["b", *"210" * 300]]
    with pytest.raises(UserError, match="more than 500 markers"):
        read_dataset(write("g.csv", "\n".join(map(",".join, rows if shape == "wide" else zip(*rows, strict=True)))))


@pytest.mark.parametrize("separator", [",", ";"])
def test_scores_in_a_matrix_report_are_not_columns(tmp_path, separator):
    calls = read_dataset(edited(WRITERS["illumina_matrix"](PANEL, tmp_path), "\t", separator)).genotypes.calls()
    assert_array_equal(np.where(calls[:, :1] > 0, 2 - calls, calls), PANEL.dosages)


def test_rqtl_positions_that_end_early(write):
    with pytest.raises(UserError, match="line 3"):
        read_dataset(write("cross.csv", "id,k,l,m\n,1,1,1\n,0,5\na,A,B,H\n"))
