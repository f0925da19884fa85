import gc
import subprocess
import sys
from statistics import median
from subprocess import DEVNULL, PIPE
from time import perf_counter

# A process's own figure, since the one that its parent is told starts from the parent's size.
PRINT_PEAK = """
import atexit, re, sys
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1], file=sys.stderr))
"""

misses = []


def race(rounds=7, **contenders):
    """Median seconds for each contender. They take turns, after one round to warm up."""
    seconds = {name: [] for name in contenders}
    for _ in range(rounds + 1):
        for name, work in contenders.items():
            gc.collect()
            start = perf_counter()
            result = work()
            seconds[name].append(perf_counter() - start)
            del result
    medians = {name: median(times[1:]) for name, times in seconds.items()}
    print("    " + ", ".join(f"{name} {time * 1000:,.1f} ms" for name, time in medians.items()))
    return medians


def target(what, value, at_least=None, at_most=None):
    met = value >= at_least if at_least else value <= at_most
    wanted = f"at least {at_least:,}" if at_least else f"at most {at_most:,}"
    print(f"{'ok  ' if met else 'MISS'} {what}: {value:,.1f} ({wanted})", flush=True)
    misses.extend([what] * (not met))


def finish():
    sys.exit(bool(misses))


def peak_megabytes(code, *arguments):
    """The most memory that a new Python process holds while it runs some code."""
    ran = subprocess.run([sys.executable, "-c", PRINT_PEAK + code, *map(str, arguments)], stdout=DEVNULL, stderr=PIPE)
    assert ran.returncode in (0, 1) and b"Traceback" not in ran.stderr, ran.stderr
    return int(ran.stderr.split()[-1]) / 1024
