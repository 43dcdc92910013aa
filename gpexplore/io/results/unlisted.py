"""Result folders of format 1 have no list of their files, which are known by their own marks instead."""

import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

_HEAD_BYTES = 2**16
_PREDICTION_MARKS = {
    "predictions.csv": b"id,phenotype,predicted,reliability,rank\n",
    "validation.csv": b"fold,id,observed,predicted\n",
    "marker_effects.csv": b"marker,chromosome,bp,cm,counted_allele,frequency,effect\n",
    "pairs.csv": b"marker_a,marker_b,abs_t\n",
    "learning_curve.csv": b"n_training,observed_r,",
    "summary.json": b'\n  "n_tested_and_trained": ',
    "report.html": "<b>gpexplore</b> · Genomic prediction of".encode(),
}
_COMPARISON_MARK = b"figure,claim,kind,published,ours,se,"


def _predictions(folder: Path) -> Iterator[Path]:
    yield from (folder / name for name, mark in _PREDICTION_MARKS.items() if _bears(folder / name, mark))
    try:
        with zipfile.ZipFile(folder / "predictions.xlsx") as workbook:
            # A spreadsheet program that saves it writes its own name here.
            untouched = b"openpyxl" in workbook.read("docProps/app.xml").lower()
            if untouched and b'name="Predictions"' in workbook.read("xl/workbook.xml"):
                yield folder / "predictions.xlsx"
    except (OSError, KeyError, zipfile.BadZipFile):
        return


def _figures(folder: Path) -> Iterator[Path]:
    for comparison in folder.glob("*comparison.csv"):
        if _bears(comparison, _COMPARISON_MARK):
            yield comparison
            figure = comparison.name.removesuffix("-comparison.csv")
            marks = {f"{figure}.csv": b"panel,", f"{figure}.svg": b"Matplotlib", f"{figure}.png": b"Matplotlib"}
            yield from (folder / name for name, mark in marks.items() if _bears(folder / name, mark))


def _worksheets(folder: Path) -> Iterator[Path]:
    return (path for path in folder.glob("*.html") if _bears(path, b'<p class="muted">In gpexplore, choose this'))


def _bears(path: Path, mark: bytes) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except OSError:
        return False
    return head.startswith(mark) if path.suffix == ".csv" else mark in head


UNLISTED: dict[str, Callable[[Path], Iterator[Path]]] = {
    "predict": _predictions,
    "reproduce": _figures,
    "worksheet": _worksheets,
}
