"""Running contenders in turn, and printing their ratios."""

import os
import statistics
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROUNDS = 3
# Linux counts a child's memory from its parent's, so a small process in between starts each one.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
open(sys.argv[1], "w").write(f"{time.perf_counter() - start} {usage.ru_maxrss}")
sys.exit(status != 0)
"""


class Timing(NamedTuple):
    seconds: float
    peak_mb: float

    def __str__(self):
        return f"{float(f'{self.seconds:.3g}'):g} s"  # three digits, and no exponent


def ours(*arguments):
    return [Path(sys.executable).with_name("cws"), "-q", *arguments]


def job(*arguments, peer="CWS_PEERS"):
    """`peer` is the variable that names the job's interpreter. Without one, the job runs on ours."""
    return [os.environ[peer] if peer else sys.executable, "-m", "benchmarks.jobs", *arguments]


def measure(command, *, one_core=True, output=os.devnull, inner=False, environment=None):
    """Time a whole process or, if `inner`, take the time that it prints."""
    report = Path("build/bench/timing")
    pin = (
        (lambda: os.sched_setaffinity(0, {max(os.sched_getaffinity(0))}))
        if one_core and hasattr(os, "sched_setaffinity")
        else None
    )
    with open(output, "wb") as file:
        launch = [sys.executable, "-S", "-c", _LAUNCHER, report, *map(str, command)]
        done = subprocess.run(
            launch,
            stdout=subprocess.PIPE if inner else file,
            stderr=subprocess.PIPE,
            preexec_fn=pin,
            env=os.environ | (environment or {}),
        )
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr.decode()}")
    seconds, peak = map(float, report.read_text().split())
    return Timing(float(done.stdout) if inner else seconds, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024))


def in_turn(commands, rounds=ROUNDS, **options):
    """Return each command's median, over rounds in which they take turns."""
    runs = zip(*([measure(command, **options) for command in commands] for _ in range(rounds)), strict=True)
    return [Timing(*map(statistics.median, zip(*timings, strict=True))) for timings in runs]


def heading(title):
    print(f"\n## {title}\n\n| Path | cws | Against | Its time | Ratio | Notes |\n|---|--:|---|--:|--:|---|", flush=True)


def row(path, timing, peer="", theirs=None, notes=""):
    against = f"{peer} | {theirs} | {theirs.seconds / timing.seconds:.2f}x" if theirs else "| |"
    print(f"| {path} | {timing} | {against} | {notes} |", flush=True)
