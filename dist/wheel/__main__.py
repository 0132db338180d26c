"""Starts the native `tenter`. Hosts call the installed hooks directly, not this."""

import os
import signal
import subprocess
import sys


def main() -> int:
    program = os.path.join(os.path.dirname(__file__), "bin", "tenter")
    if sys.platform != "win32":
        # Python ignores this signal, and the program would inherit that.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.execv(program, [program, *sys.argv[1:]])
    # On Windows `execv` returns to the shell at once.
    return subprocess.call([program + ".exe", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
