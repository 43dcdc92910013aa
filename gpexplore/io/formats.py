from gpexplore.io.plink import read_bed


def read_genotypes(path, options, clues, notes):  # type: ignore[no-untyped-def]
    return read_bed(path)
