import gzip

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from gpexplore.genetics.genotypes import Genotypes
from gpexplore.io import limits
from gpexplore.io.dataset import ReadOptions, read_dataset
from gpexplore.io.genotypes.plink_writer import write_plink
from gpexplore.io.maps.positions import build_map
from gpexplore.runtime.errors import UserError

# Markers k, l, m × individuals a, b, c, d; the counted allele, G, is the rarer one.
CALLS = [[0, 1, 2, 0], [1, np.nan, 0, 0], [0, 0, 0, 2]]
TABLE = "id,k,l,m\na,0,1,0\nb,1,NA,0\nc,2,0,0\nd,0,0,2\n"


def tabbed(*lines):
    return "".join("\t".join(line.split()) + "\n" for line in lines)


def vcf(*samples, keys="GT", alt="G"):
    sites = (f"1 {10 + i} {'klm'[i]} A {alt if i == 0 else 'G'} . PASS . {keys} {s}" for i, s in enumerate(samples))
    return tabbed("##fileformat=VCFv4.2", "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT a b c d", *sites)


def hapmap(*calls, alleles="A/G"):
    header = "rs# alleles chrom pos strand assembly# center protLSID assayLSID panelLSID QCcode a b c d"
    return tabbed(header, *(f"{'klm'[i]} {alleles} 1 {9000 + i} + {'NA ' * 6} {c}" for i, c in enumerate(calls)))


VCF = vcf("0/0 0|1 1/1 0/0", "1|0 0/. 0/0 0/0", "0/0 0/0 0 1")
FORMS = {
    "table.csv": TABLE,
    "table.csv.gz": gzip.compress(TABLE.encode()),
    "titled.csv": "Chip 3\n\n" + TABLE.replace("\n", ",\r\n") + "Total,3,1,2,\nSaved in May\n",
    "minus-one.txt": "k l m\na -1 0 -1\nb 0 NA -1\nc 1 -1 -1\nd -1 -1 1\n",
    "minus-one-missing.csv": TABLE.replace("NA", "-1"),
    "halves.csv": "id;k;l;m\na;0;0,5;0\nb;0,5;;0\nc;1;0;0\nd;0;0;1\n",
    "described.csv": "family,id,sex,k,l,m,notes\n1,a,1,0,1,0,\n1,b,2,1,NA,0,ok\n2,c,1,2,0,0,\n2,d,1,0,0,2,\n",
    "id-inside.csv": "k,l,id,m\n0,1,a,0\n1,NA,b,0\n2,0,c,0\n0,0,d,2\n",
    "turned.csv": "chrom,pos,snp,a,b,c,d\n1,5000,k,0,1,2,0\n1,6000,l,1,-9,0,0\n2,5000,m,0,0,0,2\n",
    "letters.csv": "id,k,l,m\na,AA,GA,A/A\nb,A/G,--,AA\nc,GG,AA,AA\nd,aa,AA,GG\n",
    "cross.csv": "id,k,l,m\n,1,1,2\na,A,H,A\nb,H,-,A\nc,B,A,A\nd,A,A,B\n",
    "plink.raw": "FID IID PAT MAT SEX PHENOTYPE k_G l_G m_G\n"
    + "".join(f"f {row[0]} 0 0 1 -9 {row[2:].replace(',', ' ')}\n" for row in TABLE.split()[1:]),
    "two.hmp.txt": hapmap("AA AG GG AA", "GA NN AA AA", "AA AA AA GG"),
    "iupac.hmp.txt": hapmap("A R G A", "R N A A", "A A A G"),
    "indels.hmp.txt": hapmap("+ 0 - +", "+- NN ++ ++", "+ + + --", alleles="+/-"),
    "calls.vcf": VCF,
    "renamed.txt.gz": gzip.compress(VCF.replace("\n", "\r\n").encode()),
    "both.vcf": vcf("0/0:2 0/1 1/1:0 0/0:2", "0/1:1 .:. 0/0 0/0", "0/0 0/0 0/0 1/1:0", keys="GT:DS"),
    "dosages.vcf": vcf("9:0 9:1 9:2 9:0", "9:1 9 9:0 9:0", "9:0 9:0 9:0 9:2", keys="DP:DS"),
}


def assert_is_the_example(data):
    assert data.ids == tuple("abcd")
    assert data.genotypes.map.names.tolist() == list("klm")
    assert_array_equal(data.genotypes.calls(), CALLS)


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_calls(write, name):
    assert_is_the_example(read_dataset(write(name, FORMS[name]), write("p.csv", "id,y\na,1\nc,2\n")))


def test_workbook(workbook):
    rows = [["line", *"klm"], ["a", 0, 1, 0], ["b", 1, None, 0], ["c", 2, 0, 0], ["d", 0, 0, 2]]
    assert_is_the_example(read_dataset(workbook(calls=rows)))


def test_ped(write):
    write("x.map", "1 k 0 10\n1 l 0 20\n1 three 0 25\n1 m 0 30\n")
    rows = ["A A A G A A A A", "G A 0 0 C C A A", "G G A A T T A A", "A A A A A A G G"]
    data = read_dataset(write("x.ped", "".join(f"f {i} 0 0 1 -9 {r}\n" for i, r in zip("abcd", rows, strict=True))))
    assert_is_the_example(data)
    assert data.genotypes.map.counted_alleles.tolist() == ["G"] * 3
    assert "Dropped 1 multi-allelic marker (three)." in data.notes


@pytest.fixture
def bed(tmp_path):
    markers = build_map(list("mkl"), ["10", "2", "2"], np.array([5, 3e9, 0]), np.zeros(3), ["G"] * 3)
    return write_plink(tmp_path / "x.v1", "abcd", Genotypes.from_calls([np.array(CALLS)[[2, 0, 1]]], markers))


def test_bed_comes_back_in_genome_order(bed):
    data = read_dataset(bed)
    assert_is_the_example(data)
    markers = data.genotypes.map
    assert markers.chromosome_names == ("2", "10")
    assert_array_equal(markers.bp, [3e9, np.nan, 5])
    assert np.isnan(markers.cm).all()
    # Two bits a call, lowest first: 11 has no copy of the first allele, 10 one, 00 two, and 01 is missing.
    assert bed.read_bytes()[3:] == bytes([0b00111111, 0b11001011, 0b11110110])


def test_incomplete_plink_sets(bed):
    bed.write_bytes(bed.read_bytes()[:-1])
    with pytest.raises(UserError, match="has 5 bytes"):
        read_dataset(bed)
    bed.with_suffix(".fam").unlink()
    with pytest.raises(UserError, match=r"needs x\.v1\.fam"):
        read_dataset(bed)


def test_dosages_stay_fractional(write):
    data = read_dataset(write("g.vcf", vcf("0.25 1.5 . 2.001", keys="DS")))
    assert_allclose(data.genotypes.calls(), [[0.25, 1.5, np.nan, 2]])


def test_multi_allelic_sites_go_and_monomorphic_ones_stay(write):
    data = read_dataset(write("g.vcf", vcf("0/0 0/2 1/1 0/0", "0/0 0/0 0/0 0/0", alt="G,T")))
    assert data.genotypes.map.names.tolist() == ["l"]


@pytest.mark.parametrize("turned", [False, True])
def test_tables_beyond_one_block(write, monkeypatch, turned):
    monkeypatch.setattr("gpexplore.io.genotypes.grid.BLOCK_CALLS", 2000)
    calls = np.random.default_rng(1).integers(0, 3, (300, 250))
    cells = np.array([["name", *(f"i{i}" for i in range(250))], *([f"k{k}", *row] for k, row in enumerate(calls))])
    path = write("g.csv", "\n".join(map(",".join, cells if turned else cells.T)))
    assert_array_equal(read_dataset(path, write("p.csv", "id,y\ni240,1\ni249,2\n")).genotypes.calls(), calls)


def test_ids_on_both_axes_need_the_option(write):
    files = write("g.csv", ",11,12,13\n11,0,1,2\n12,0,0,2\n13,1,1,1\n"), write("p.csv", "id,y\n11,1\n12,2\n")
    with pytest.raises(UserError, match="orientation="):
        read_dataset(*files)
    data = read_dataset(*files, options=ReadOptions(orientation="markers-in-rows"))
    assert_array_equal(data.genotypes.calls()[0], [0, 1, 2])


def test_own_code_for_no_call(write):
    assert_is_the_example(read_dataset(write("g.csv", TABLE.replace("NA", "5")), options=ReadOptions(missing_call="5")))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.csv", TABLE.replace("NA", "5"), 'line 3: the call of b under l is "5"'),
        ("g.csv", TABLE.replace("NA", "AG"), 'b under l is "AG"'),
        ("g.csv", TABLE.replace("b,", "a,"), r"duplicate ids \(a\)"),
        ("g.csv", TABLE[:-3], "line 5 .d. has 3 cells"),
        ("g.csv", TABLE[:-7], "line 5 .d. has 1 cell"),
        ("g.csv", "k,l,m\n0,1,0\n0,2,2\n", "no ids"),
        ("g.csv", "id,y\na,3.5\nb,7.1\n", "no columns of genotype calls"),
        ("g.csv", "id,k,l\na,-1,2\nb,-1,0\n", "neither -1/0/1 nor 0/1/2"),
        ("g.vcf", VCF[:-3], "incomplete"),
        ("g.vcf", vcf("0/0 0/0 0/0 1/1")[:-3], "incomplete"),
        ("g.vcf", vcf("0/0 0/0/1/1 0/0 0/0"), "for b, which is polyploid"),
        ("g.vcf", vcf("0/0 0/2 0/0 0/0"), "ALT column lacks"),
        ("g.vcf", vcf("0 1 3.2 0", keys="DS"), '"3.2" for c'),
        ("g.vcf", vcf("0 1 2 0", keys="DP"), "neither GT nor DS"),
        ("g.vcf", vcf(), "no biallelic markers"),
        ("g.vcf", TABLE, "#CHROM"),
        ("g.vcf.gz", gzip.compress(VCF.encode())[:-20], "incomplete"),
        ("g.bed", TABLE, "not a PLINK"),
        ("g.bgen", "x", "Convert"),
    ],
)
def test_faults_are_named(write, name, content, message):
    with pytest.raises(UserError, match=message):
        read_dataset(write(name, content))


def test_bgzip_cut_between_blocks(write):
    def block(data):
        whole = gzip.compress(data)
        return whole[:3] + b"\x04" + whole[4:10] + b"\x06\0BC\x02\0\0\0" + whole[10:]

    assert_is_the_example(read_dataset(write("g.vcf.gz", block(VCF.encode()) + block(b""))))
    with pytest.raises(UserError, match="incomplete"):
        read_dataset(write("g.vcf.gz", block(VCF.encode())))


@pytest.mark.parametrize("limit", ["INDIVIDUALS", "MARKERS"])
def test_limits(write, bed, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    for path in (bed, write("g.vcf", VCF), write("g.csv", TABLE)):
        with pytest.raises(UserError, match=f"more than 2 {limit.lower()}"):
            read_dataset(path)
