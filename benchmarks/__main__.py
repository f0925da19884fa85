"""python -m benchmarks [NAME...] runs each benchmark in a process of its own, and exits 1 on a miss."""

import subprocess
import sys

NAMES = (
    "sweep",
    "fleet",
    "diff",
    "budget",
    "explorer",
    "matrix",
    "chain",
    "router",
    "replay",
    "models",
    "report",
    "history",
    "commands",
    "interfaces",
)

codes = [subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode for name in sys.argv[1:] or NAMES]
sys.exit(any(codes))
