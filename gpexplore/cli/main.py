"""The `gpexplore` command."""

import argparse
import errno
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any, NoReturn

from gpexplore import __version__
from gpexplore.cli import commands
from gpexplore.cli.plugins import add_plugins
from gpexplore.cli.terminal import spell_out_missing_signs
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import in_a_command, worded
from gpexplore.runtime.start_up import tune_process

COMMANDS = {
    module.name: import_module(f"{commands.__name__}.{module.name}") for module in iter_modules(commands.__path__)
}
USER_ERROR, INTERRUPTED = 2, 130
DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


class _Once(argparse.Action):
    """argparse would keep the last value, and drop the others without a word. Options that add up say `append`."""

    def __call__(self, parser: Any, options: argparse.Namespace, values: Any, flag: str | None = None) -> None:
        if flag and self in parser.seen:
            parser.error(f"{flag} is given twice; give it once")
        parser.seen.add(self)
        setattr(options, self.dest, self.const if self.nargs == 0 else values)


class _Switch(_Once):
    def __init__(self, default: Any = False, **options: Any) -> None:
        super().__init__(nargs=0, const=True, default=default, **options)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)
        self.seen: set[argparse.Action] = set()
        for name, action in ((None, _Once), ("store", _Once), ("store_true", _Switch)):
            self.register("action", name, action)
        # Windows' shells leave ~ as it is, and so does bash in --out=~/results.
        self.register("type", Path, lambda text: Path(os.path.expanduser(text)))  # noqa: PTH111  (never raises)

    def parse_known_args(self, *arguments: Any, **options: Any) -> Any:
        self.seen.clear()
        return super().parse_known_args(*arguments, **options)

    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}. See {self.prog} --help.")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="gpexplore", description="Explore genomic prediction. With no command, opens the app.")
    parser.add_argument("--version", action="version", version=f"gpexplore {__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, module in COMMANDS.items():
        command = subparsers.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        add_plugins(command)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words.insert(0, "serve")
    spell_out_missing_signs()
    if arguments is None:
        tune_process()
    try:
        options = build_parser().parse_args(words)
        status = COMMANDS[options.command].main(options) or 0
        sys.stdout.flush()
        return status
    except UserError as error:
        print(f"gpexplore: {worded(error, in_a_command)}", file=sys.stderr)
        return USER_ERROR
    except MemoryError:
        print("gpexplore: the machine ran out of memory. Use fewer individuals or markers.", file=sys.stderr)
        return USER_ERROR
    except BrokenPipeError:  # as with `| head`
        os._exit(0)
    except OSError as error:
        if error.errno not in DISK_FAULTS:
            raise
        print(f"gpexplore: {error.filename or 'the output'} cannot be written: {error.strerror}.", file=sys.stderr)
        with suppress(OSError):  # or Python would try again as it exits
            sys.stdout.close()
        return USER_ERROR
    except KeyboardInterrupt:
        print("\ngpexplore: stopped.", file=sys.stderr, flush=True)
        # An ordinary exit would wait for threads that may be a minute deep in LAPACK.
        os._exit(INTERRUPTED)
