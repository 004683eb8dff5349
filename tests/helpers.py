import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
SAMPLE, SAMPLE_TAGGED, CLINIC = (str(ROOT / "corpora" / name) for name in ("sample.txt", "sample.pd", "clinic.json"))
SEGMENTING_KINDS = ["crf", "memm", "hmm1", "hmm2", "maxmatch", "bigram"]
COMMAND = [sys.executable, "-m", "cws"]


def run(*arguments, stdin="", status=0, **environment):
    """Run the command as a user would, check its exit status, and return the process with text output."""
    content = stdin.encode() if isinstance(stdin, str) else stdin
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], input=content, capture_output=True, env=os.environ | environment
    )
    done.raw, done.stdout, done.stderr = done.stdout, done.stdout.decode(errors="replace"), done.stderr.decode()
    assert "Traceback" not in done.stderr and done.returncode == status, done.stderr
    return done


def refusal(*arguments, status=1, **options):
    """Return the one line with which the command fails."""
    (line,) = run(*arguments, status=status, **options).stderr.splitlines()
    return line


def write(path, content):
    Path(path).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(path)


def sentences(path):
    return [line.split() for line in Path(path).read_text(encoding="utf-8").splitlines() if line.strip()]
