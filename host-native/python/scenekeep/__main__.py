"""`python -m scenekeep`, for when the program's folder is not on the PATH."""

import os
import signal
import subprocess
import sys

from ._program import find_program

command = [find_program(), *sys.argv[1:]]
if sys.platform == "win32":
    # The program gets Ctrl-C too, and cleans up before it ends.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))
os.execv(command[0], command)
