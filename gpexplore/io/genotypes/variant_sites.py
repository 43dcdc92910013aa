"""The rules that VCF and BCF share: which sites are kept, and which field gives each call."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress

import numpy as np

from gpexplore.genetics.genotypes import pack
from gpexplore.io import limits
from gpexplore.io.genotypes.genotype_file import GenotypeFile, checked_ids, note_multi_allelic, pack_calls
from gpexplore.io.genotypes.registry import Candidate
from gpexplore.io.maps.positions import build_map
from gpexplore.io.tables.cells import clean
from gpexplore.io.wording import counted, examples
from gpexplore.runtime.arrays import Array, Bools, Floats, Ints, Words
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import option

# Imputation programs round, so a dosage may pass its bounds by a hair.
DOSAGE_SLACK = 0.01
# Callers write a call without reads as the reference's homozygote. If more than this share are not, they were imputed.
IMPUTED = 0.05
_UNSPECIFIED = {".", "<NON_REF>", "<*>", "<X>"}
_NO_FAMILY = re.compile(r"(.+)_\1|0_(.+)")


@dataclass
class SiteBlock:
    """Sites × samples. A row of `calls`, `dosages` or `unread` means something only where the site has that field."""

    places: Sequence[int]  # lines or records, for messages
    chromosomes: list[str]
    bp: Floats
    names: list[str]
    references: list[str]
    alternatives: list[str]
    failed: int  # sites whose FILTER is not PASS
    highest_allele: Ints
    haploid: int
    calls: Floats
    has_calls: Bools
    dosages: Floats
    has_dosages: Bools
    unread: Bools
    has_depth: Bools
    first_alleles: Array | None = None  # of the heterozygous calls, if all of those are phased


@dataclass
class Sites:
    file: Candidate
    ids: tuple[str, ...]
    unit: str = "line"
    ploidy: int = 2
    kept: list[list[list[str]]] = field(default_factory=list)
    bp: list[Floats] = field(default_factory=list)
    strands: list[Words] | None = field(default_factory=list)  # None from the first call without a phase
    multi_allelic: list[str] = field(default_factory=list)
    without_calls: list[str] = field(default_factory=list)
    tally: Counter[str] = field(default_factory=Counter)

    @classmethod
    def under(cls, file: Candidate, header: str, unit: str) -> "Sites":
        if not header.startswith("#CHROM\t"):
            raise UserError(
                f"{file.path.name} lacks the tab-separated #CHROM line of a VCF. It is damaged or not a VCF."
            )
        ids = checked_ids(file.path, [clean(name) for name in header.rstrip().split("\t")[9:]])
        return cls(file, _without_families(file, ids), unit, int(file.options.ploidy or 2))

    def read(self, blocks: Iterable[SiteBlock]) -> GenotypeFile:
        """Counts the ALT allele. The first block settles the ploidy."""
        calls = map(self._calls, blocks)
        first = next((block for block in calls if len(block)), None)
        if first is None and self.without_calls:
            raise UserError(f"{self.file.path.name} has neither GT nor DS at any site, so it holds no calls.")
        genotypes = pack_calls(self.file.path, chain([] if first is None else [first], calls), self.ploidy)
        self._report()
        names, chromosomes, alleles, others = (list(chain(*column)) for column in zip(*self.kept, strict=True))
        markers = build_map(names, chromosomes, np.concatenate(self.bp), None, alleles, others)
        first_strand = np.concatenate(self.strands) if self.strands else None
        return GenotypeFile(self.ids, replace(genotypes, map=markers), first_strand=first_strand)

    def fault(self, place: int, problem: str) -> UserError:
        return UserError(f"{self.file.path.name}, {self.unit} {place} {problem}.")

    def _calls(self, block: SiteBlock) -> Floats:
        names = [
            f"{chromosome}:{bp:.0f}" if name == "." else name if name.isascii() else clean(name)
            for name, chromosome, bp in zip(block.names, block.chromosomes, block.bp.tolist(), strict=True)
        ]
        alleles, kept = self._biallelic(block, names)
        self.without_calls += compress(names, kept & ~block.has_calls & ~block.has_dosages)
        kept &= block.has_calls | block.has_dosages
        self._blank_unread(block, block.has_calls & block.has_depth & kept)
        calls = self._with_dosages(block, block.has_dosages & kept) if block.has_dosages.any() else block.calls
        self.kept.append([list(compress(c, kept)) for c in (names, block.chromosomes, alleles, block.references)])
        self.bp.append(block.bp[kept])
        if block.first_alleles is None or self.ploidy != 2:
            self.strands = None
        elif self.strands is not None:
            self.strands.append(pack(block.first_alleles)[kept])
        self.tally.update(sites=int(kept.sum()), failed=block.failed, haploid=block.haploid)
        limits.check_size(self.file.path, len(self.ids), self.tally["sites"])
        if self.tally["dosage sites"] or self.tally["filled"] or self.ploidy > 2:
            limits.check_dosages(self.file.path, len(self.ids) * self.tally["sites"])
        return calls if kept.all() else calls[kept]

    def _biallelic(self, block: SiteBlock, names: list[str]) -> tuple[list[str], Bools]:
        """A further allele does not count if it is symbolic and no call uses it."""
        alleles, kept = list(block.alternatives), np.ones(len(names), bool)
        for row in [row for row, allele in enumerate(alleles) if len(allele) > 1 or allele == "."]:
            first, *others = alleles[row].split(",")
            alleles[row] = "" if first in _UNSPECIFIED else first
            kept[row] = all(other.startswith(("<", "*")) for other in others) and (
                not others or block.highest_allele[row] < 2
            )
        for row in np.flatnonzero(block.highest_allele > 1).tolist():
            if block.highest_allele[row] > block.alternatives[row].count(",") + 1:
                raise self.fault(block.places[row], "has a call with an allele that the ALT column lacks")
        self.multi_allelic += compress(names, ~kept)
        return alleles, kept

    def _blank_unread(self, block: SiteBlock, rows: Bools) -> None:
        if not rows.any():
            return
        unread = block.unread & rows[:, None] & (block.calls >= 0)
        self.tally.update(unread=int(unread.sum()), varied=int((block.calls[unread] > 0).sum()))
        if self.tally["varied"] <= IMPUTED * self.tally["unread"]:
            block.calls[unread] = np.nan
            self.tally["blanked"] += int(unread.sum())

    def _with_dosages(self, block: SiteBlock, rows: Bools) -> Floats:
        """GT decides, and DS stands in where it is missing, unless the two count different alleles."""
        calls, dosages, alone = block.calls, block.dosages, rows & ~block.has_calls
        if not rows.all():
            dosages[~rows] = np.nan
        lowest, highest = np.fmin.reduce(dosages, axis=None), np.fmax.reduce(dosages, axis=None)
        if lowest < 0 or highest > self.ploidy:
            outside = (dosages < -DOSAGE_SLACK) | (dosages > self.ploidy + DOSAGE_SLACK)
            for row, column in np.argwhere(outside & (alone[:, None] | np.isnan(calls)))[:1]:
                found = f'has the dosage "{dosages[row, column]:g}" for {self.ids[column]}'
                advice = f"For a polyploid, give {option('ploidy')}"
                raise self.fault(block.places[row], f"{found}, not a number from 0 to {self.ploidy}. {advice}")
            dosages.clip(0, self.ploidy, out=dosages)
        self.tally["dosage sites"] += int(alone.sum())
        if alone.all():
            return dosages
        calls[alone] = dosages[alone]
        gappy = np.flatnonzero(rows & ~alone & np.isnan(calls).any(axis=1))
        own, offered = calls[gappy], dosages[gappy]
        same, other = (np.nansum(np.abs(own - each), axis=1) for each in (offered, self.ploidy - offered))
        fills = np.isnan(own) & ~np.isnan(offered) & (same <= other)[:, None]
        calls[gappy] = np.where(fills, offered, own)
        self.tally["filled"] += int(fills.sum())
        return calls

    def _report(self) -> None:
        notes, tally = self.file.notes, self.tally
        note_multi_allelic(self.multi_allelic, notes)
        for count, noun, sentence in (
            (len(self.without_calls), "site", "Dropped {} with neither GT nor DS ({examples})."),
            (tally["dosage sites"], "site", "Used the dosages (DS) at {} without GT."),
            (tally["filled"], "missing call", "Used the dosage (DS) in place of {}."),
            (tally["blanked"], "call", "Read {} without any reads (depth 0) as missing."),
            (tally["unread"] - tally["blanked"], "call", "Kept {} without any reads, as they appear to be imputed."),
            (tally["haploid"], "haploid call", "Counted {} as homozygous."),
            (tally["failed"], "site", "Kept {} whose FILTER is not PASS."),
        ):
            if count:
                notes.append(sentence.format(counted(count, noun), examples=examples(self.without_calls)))


def _without_families(file: Candidate, ids: tuple[str, ...]) -> tuple[str, ...]:
    """PLINK names a sample FID_IID, also where the FID is 0 or only repeats the IID."""
    found = [match[2] or match[1] for name in ids if (match := _NO_FAMILY.fullmatch(name))]
    if len(set(found)) < len(ids) or not file.known.isdisjoint(ids) or file.known.isdisjoint(found):
        return ids
    file.notes.append(f"{file.path.name} names its samples FID_IID, as PLINK does, so {ids[0]} is read as {found[0]}.")
    return tuple(found)
