"""PLINK 1's binary set: .bed, .bim and .fam."""

from collections.abc import Iterator

import numpy as np

from gpexplore.genetics.genotypes import Genotypes, pack
from gpexplore.io import limits
from gpexplore.io.files import companion
from gpexplore.io.genotypes.genotype_file import BLOCK_CALLS, GenotypeFile, ids_with_families, no_markers
from gpexplore.io.genotypes.plink import read_individuals, read_markers
from gpexplore.io.genotypes.registry import BY_BYTES, FORMATS, Candidate, Format
from gpexplore.io.tables.text import GZIP_START, READING, first_bytes
from gpexplore.runtime.arrays import Array, Words, blocks
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.job import checkpoint

BED_START = b"\x6c\x1b\x01"


@FORMATS.register("bed", Format(label="PLINK binary", order=BY_BYTES, recognises=lambda file: file.extension == ".bed"))
def read_bed(file: Candidate) -> GenotypeFile:
    """Counts the first allele of the .bim, as PLINK does."""
    path = file.path
    start = first_bytes(path, 3)
    if start.startswith(GZIP_START):
        raise UserError(f"{path.name} is compressed. Unpack it first; only text formats are read from gzip.")
    if start == BED_START[:2] + b"\0":
        raise UserError(f"{path.name} has PLINK's old individual-major layout. Rewrite it with PLINK's make-bed.")
    if start != BED_START:
        raise UserError(f"{path.name} is damaged or is not a PLINK .bed file: its first bytes are wrong.")
    fam, bim = companion(path, ".fam"), companion(path, ".bim")
    pairs = read_individuals(file, fam)
    ids = ids_with_families(fam, pairs, file.notes)
    n, size = len(ids), path.stat().st_size
    marker_bytes = -(-n // 4)
    limits.check_size(path, n, (size - len(BED_START)) // marker_bytes)
    markers = read_markers(file, bim, range(6, 7))
    m = len(markers.bp)
    if size != (expected := len(BED_START) + m * marker_bytes):
        raise UserError(
            f"{path.name} has {size:,} bytes, but the {n:,} individuals of {fam.name} and the {m:,} markers of "
            f"{bim.name} need {expected:,}. One of the three files is incomplete or from another set."
        )

    def parts() -> Iterator[Words]:
        with path.open("rb") as bed:
            bed.seek(len(BED_START))
            for block in blocks(m, 4 * BLOCK_CALLS // n):
                checkpoint(READING, block.start / m)
                codes = bed.read((block.stop - block.start) * marker_bytes)
                yield _planes(np.frombuffer(codes, np.uint8).reshape(-1, marker_bytes), n)

    if not m:
        raise no_markers(path)
    return GenotypeFile(ids, Genotypes.from_all_planes(list(parts()), n, markers), families=pairs)


def _planes(codes: Array, n: int) -> Words:
    """A call's two bits, the low one first, are 00 for two copies, 01 for one, 10 for missing and 11 for none."""
    everyone = pack(np.ones(n, bool))
    padded = np.zeros((len(codes), 16 * len(everyone)), np.uint8)
    padded[:, : codes.shape[1]] = codes
    low, high = (_even_bits(padded.view(np.uint64) >> shift) for shift in (0, 1))
    return np.stack([~(low | high), high & ~low, low & ~high], axis=1) & everyone


def _even_bits(words: Array) -> Words:
    """Every other bit, closed up into half as many words."""
    words &= 0x5555555555555555
    for shift, mask in ((1, 0x3333333333333333), (2, 0x0F0F0F0F0F0F0F0F), (4, 0x00FF00FF00FF00FF)):
        words |= words >> shift
        words &= mask
    return words.view(np.uint16).astype(np.uint8).view(np.uint64)
