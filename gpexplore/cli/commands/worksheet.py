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
    from gpexplore.io.results.destinations import ResultFolder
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
    chosen = {f"{name}.html": lessons[name] for name in options.names or lessons}
    out = ResultFolder(options.out, "worksheet", expected=chosen)

    def draw(finished: Callable[[], object]) -> dict[str, bytes]:
        files = {}
        for name, lesson in chosen.items():
            files[name] = worksheet(lesson, not options.no_key)
            finished()
        return files

    out.write(with_progress(draw, len(chosen), "lessons"), keep_earlier=True)
    print("\n".join(str(options.out / name) for name in chosen))
