"""Files as other programs wrote them. Marker counts are without the multi-allelic sites."""

import pytest

from gpexplore.io.dataset import ReadOptions, read_dataset
from gpexplore.io.phenotypes.records import read_phenotypes


@pytest.mark.parametrize(
    ("name", "individuals", "markers"),
    [
        ("gapit/mdp_genotype_test.hmp.txt.gz", 281, 3093 - 1),
        ("gapit/mdp_genotype_chr1.hmp.txt", 281, 540 - 1),
        ("gapit/mdp_numeric.txt.gz", 281, 3093),
        ("gapit/mdp_numeric_first500.txt", 281, 500),
        ("tassel/mdp_genotype_first500.hmp.txt", 281, 500 - 1),
        ("vcf/maize_chr9_10thin40000.recode.vcf", 189, 493),
        ("vcf/wheat_gbs_test.vcf", 1026, 186),
        ("vcf/LCT.vcf.gz", 503, 607),
        ("vcf/CEU_Exon.vcf.gz", 90, 1348 - 2),
        ("plink/sheep_first2000.ped", 100, 2000),
        ("plink/sample.ped", 120, 20),
        ("plink/chr1.raw", 199, 300),
    ],
)
def test_genotypes(real_data, name, individuals, markers):
    calls = read_dataset(real_data / "native" / name).genotypes
    assert (calls.n, calls.m) == (individuals, markers)


@pytest.mark.parametrize(
    ("name", "records", "individuals", "traits"),
    [
        ("gapit/mdp_traits.txt", 301, 301, 3),
        ("tassel/mdp_traits.txt", 301, 301, 3),
        ("tassel/mdp_phenotype.txt", 563, 284, 3),
        ("tassel/mdp_population_structure.txt", 286, 286, 3),
        ("plink/pheno.txt", 199, 199, 1),
        ("plink/pheno_minus9.txt", 199, 199, 1),
        ("plink/sample.fam", 120, 120, 1),
        ("other/sativas413.pheno", 413, 413, 36),
    ],
)
def test_phenotypes(real_data, name, records, individuals, traits):
    read = read_phenotypes(real_data / "native" / name, ReadOptions(), (), [])
    assert (len(read.ids), len(set(read.ids)), len(read.trait_names())) == (records, individuals, traits)
    assert all(len(read.numbers(trait)[0]) == records for trait in read.trait_names())


def test_a_table_with_its_map_and_traits(real_data):
    folder = real_data / "native" / "gapit"
    data = read_dataset(
        folder / "mdp_numeric.txt.gz",
        folder / "mdp_traits.txt",
        marker_map=folder / "mdp_SNP_information.txt",
    )
    assert len(set(data.ids) & set(data.phenotypes.ids)) == 279
    assert data.genotypes.common(0.05).sum() == 2663
    assert data.genotypes.map.chromosome_names == tuple(map(str, range(1, 11)))
