#!/usr/bin/env python3
"""Measures how often cipherlab's statistics raise a false alarm, and find a planted slowdown.

The slowdown is real work, planted from outside: this script stands between the benchmark and an
ordinary cipherlab worker, and asks the worker for more iterations than the benchmark counts.
cipherlab itself has no way to slow anything down.

    python3 benchmarks/method.py within     # rivals in one run; about 30 s
    python3 benchmarks/method.py between    # 20 pairs of runs under `compare`; about 3 minutes
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

# Short messages give each sample many iterations, so that a tenth more is a whole number.
SIZE = "512"
PAIRS = 20
# CBC encryption waits on each block and its decryption fills the core, so both kinds are here.
CASES = [(c, d) for c in ("aes-128", "3des-192", "blowfish-128") for d in ("encrypt", "decrypt")]


def handicap(cipherlab: str, percent: int, only: list[str]) -> None:
    """Be a worker that does `percent` more work, in the cases whose requests hold all of `only`."""
    command = [cipherlab, "worker", "cipherlab"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True, bufsize=1) as worker:
        assert worker.stdin is not None
        slowed = set()
        for line in sys.stdin:
            verb, *words = line.split()
            fields = dict(word.split("=", 1) for word in words)
            if verb == "prepare" and all(word in words for word in only):
                slowed.add(fields["id"])
            if verb == "run" and fields["id"] in slowed:
                # Rounded down, so that the slowdown is never more than is claimed.
                fields["iterations"] = str(int(fields["iterations"]) * (100 + percent) // 100)
                line = f"run {' '.join(f'{name}={value}' for name, value in fields.items())}\n"
            worker.stdin.write(line)


def provider(name: str, cipherlab: str, percent: int, *only: str) -> str:
    """The --provider value for a handicapped worker."""
    script = f'"{sys.executable}" "{__file__}" --cipherlab "{cipherlab}"'
    return f"{name}={script} handicap {percent} {' '.join(only)}"


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def verdicts_within(cipherlab: str, percent: int) -> Counter[str]:
    """How a second entry of our own code is ranked against the first, for every cipher and mode."""
    rivals = f"{provider('first', cipherlab, 0)},{provider('second', cipherlab, percent)}"
    options = ["--mode", "ecb,cbc,cfb,ctr,gcm,poly1305", "--size", SIZE, "--time", "15s"]
    output = run(cipherlab, "bench", "--provider", rivals, *options, "--no-save", "--format", "csv")
    ranks = [int(row["rank"]) for row in csv.DictReader(output.splitlines())]
    names = {-1: "faster", 0: "tie", 1: "slower"}
    pairs = zip(ranks[::2], ranks[1::2], strict=True)
    return Counter(names[second - first] for first, second in pairs)


def within(cipherlab: str) -> None:
    same = verdicts_within(cipherlab, 0)
    print(f"Same code called different: {same.total() - same['tie']} of {same.total()} cases")
    slowed = verdicts_within(cipherlab, 10)
    print(f"10% slowdown found: {slowed['slower']} of {slowed.total()} cases")


def measure(cipherlab: str, folder: Path, percent: int, *only: str) -> None:
    ciphers = ",".join(dict.fromkeys(cipher for cipher, _ in CASES))
    options = ["--cipher", ciphers, "--mode", "cbc", "--size", SIZE, "--time", "4s"]
    subject = provider("subject", cipherlab, percent, *only)
    run(cipherlab, "bench", "--provider", subject, *options, "--out-dir", folder)


def compare(cipherlab: str, old: Path, new: Path) -> list[tuple[str, str]]:
    """The cases for which `compare --fail-slower 10%` fails."""
    command = [cipherlab, "compare", str(old), str(new), "--fail-slower", "10%", "--format", "json"]
    outcome = subprocess.run(command, check=False, capture_output=True, text=True)
    rows = json.loads(outcome.stdout)["comparisons"][0]["rows"]
    failed = [row["task"] for row in rows if row["fails"]]
    assert outcome.returncode == (1 if failed else 0), outcome.stderr
    return [(task["cipher"], task["direction"]) for task in failed]


def between(cipherlab: str, folder: Path) -> None:
    """Each ordinary run is compared with another, and with a slowed one, made well apart."""
    planted = [CASES[pair % len(CASES)] for pair in range(PAIRS)]
    for kind, percent in (("ordinary", 0), ("slowed", 20)):
        for pair, (cipher, direction) in enumerate(planted):
            only = f"cipher={cipher.split('-')[0]}", f"direction={direction}"
            if not (folder / f"{kind}-{pair}" / "results.json").exists():
                measure(cipherlab, folder / f"{kind}-{pair}", percent, *only)
    alarms = found = 0
    for pair, case in enumerate(planted):
        old = folder / f"ordinary-{pair}"
        alarms += bool(compare(cipherlab, old, folder / f"ordinary-{(pair + 7) % PAIRS}"))
        found += case in compare(cipherlab, old, folder / f"slowed-{pair}")
    print(f"False alarms: {alarms} of {PAIRS} pairs")
    print(f"20% slowdown of one row found: {found} of {PAIRS} pairs")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--cipherlab", default="target/release/cipherlab")
    checks = parser.add_subparsers(dest="check", required=True)
    checks.add_parser("within")
    checks.add_parser("between").add_argument("--keep", type=Path, help="keep or reuse runs here")
    worker = checks.add_parser("handicap")
    worker.add_argument("percent", type=int)
    worker.add_argument("only", nargs="*")
    args = parser.parse_args()
    if args.check == "handicap":
        handicap(args.cipherlab, args.percent, args.only)
    elif args.check == "within":
        within(args.cipherlab)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            between(args.cipherlab, args.keep or Path(scratch))


if __name__ == "__main__":
    main()
