"""The `darwinflow` command."""

import os
import signal
import sys

from . import _core


def main() -> int:
    # The command handles Ctrl-C itself. A signal that the shell told us to ignore stays ignored.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if os.path.basename(sys.argv[0]) == "darwinflow":
        program: str | None = os.path.abspath(sys.argv[0])
    else:
        from ._work import installed_command

        program = installed_command()
    return _core.command_line(["darwinflow", *sys.argv[1:]], program)


if __name__ == "__main__":
    sys.exit(main())
