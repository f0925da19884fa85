import gc
import sys
from statistics import median
from time import perf_counter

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
