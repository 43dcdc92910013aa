"""Write lessons as worksheets to print, each with a computed answer key on its last pages."""

import argparse
from collections.abc import Callable
from pathlib import Path

from gpexplore.runtime.errors import UserError, did_you_mean


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="LESSON", help="default: all")
    parser.add_argument("--out", type=Path, metavar="DIR", help="the folder for the HTML files")
    parser.add_argument("--lessons", type=Path, metavar="DIR", help="a folder of your own lessons")
    parser.add_argument("--no-key", action="store_true", help="leave the answer key out")
    parser.add_argument("--list", action="store_true", help="list the lessons")


def main(options: argparse.Namespace) -> None:
    from gpexplore.cli.progress import with_progress
    from gpexplore.io.outputs import check_writable, write_whole
    from gpexplore.lessons.reading import all_lessons
    from gpexplore.lessons.worksheet import worksheet

    lessons = all_lessons(options.lessons)
    if options.list:
        print("\n".join(f"{name:<24}{lesson.title}" for name, lesson in lessons.items()))
        return
    if not options.out:
        raise UserError("Say where to write the worksheets, with --out DIR.")
    for name in options.names:
        if name not in lessons:
            raise UserError(f"There is no lesson called {name}.{did_you_mean(name, lessons)}")
    paths = {name: options.out / f"{name}.html" for name in options.names or lessons}
    check_writable(paths.values())

    def write(finished: Callable[[], object]) -> None:
        for name, path in paths.items():
            write_whole({path: worksheet(lessons[name], not options.no_key)})
            finished()

    with_progress(write, len(paths), "lessons")
    print("\n".join(map(str, paths.values())))
