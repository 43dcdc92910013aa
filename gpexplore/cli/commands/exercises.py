"""Write By hand exercises to print, one with its own numbers for each student, and their keys."""

import argparse
from pathlib import Path

from gpexplore.runtime.errors import UserError

MOST_STUDENTS = 500


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--students", type=int, default=30, metavar="N", help="how many exercises (default: 30)")
    parser.add_argument("--first", type=int, default=1, metavar="K", help="the first one's number (default: 1)")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder for the two HTML files")


def main(options: argparse.Namespace) -> None:
    from gpexplore.io.results.destinations import ResultFolder
    from gpexplore.plots.pages.by_hand.exercise import exercise_of, printed
    from gpexplore.plots.pages.by_hand.topics import ByHandOptions

    if not 1 <= options.students <= MOST_STUDENTS:
        raise UserError(f"--students must be from 1 to {MOST_STUDENTS}, not {options.students}.")
    out = ResultFolder(options.out, "exercises")
    exercises = [exercise_of(ByHandOptions(exercise=options.first + k)) for k in range(options.students)]
    out.write({"exercises.html": printed(exercises), "keys.html": printed(keys=exercises)})
    print(f"exercises.html and keys.html are in {options.out}")
