#!/usr/bin/env python3
"""Puts cipherlab's figures for OpenSSL and Botan beside those of their own tools.

cipherlab is a contestant in its own benchmark, so this checks that it does not slow its rivals.
Each pair of figures is taken back to back, several times, and the median ratio is judged. The exit
status is 1 if any of cipherlab's figures is over 5% from the tool's.
"""

import csv
import json
import statistics
import sys
from dataclasses import dataclass

from harness import parse_options, print_table, run, workspace

TOLERANCE = 0.05


@dataclass(frozen=True)
class Case:
    provider: str
    cipher: str
    mode: str
    direction: str
    their_name: str
    kib: int = 16


CASES = [
    Case("openssl", "aes-128", "ctr", "encrypt", "aes-128-ctr"),
    Case("openssl", "aes-128", "cbc", "encrypt", "aes-128-cbc"),
    Case("openssl", "aes-128", "cbc", "decrypt", "aes-128-cbc"),
    Case("openssl", "aes-128", "gcm", "encrypt", "aes-128-gcm"),
    # OpenSSL 3.0's tool ignores -aead here, so only long messages hide our nonce and tag.
    Case("openssl", "chacha20", "poly1305", "encrypt", "chacha20-poly1305", kib=256),
    Case("openssl", "3des-192", "cbc", "encrypt", "des-ede3-cbc"),
    Case("botan", "aes-128", "ecb", "encrypt", "AES-128"),
    Case("botan", "aes-128", "ctr", "encrypt", "CTR-BE(AES-128)"),
    Case("botan", "aes-128", "cbc", "encrypt", "AES-128/CBC/NoPadding"),
    Case("botan", "aes-128", "cbc", "decrypt", "AES-128/CBC/NoPadding"),
    Case("botan", "aes-128", "gcm", "encrypt", "AES-128/GCM"),
    Case("botan", "chacha20", "poly1305", "encrypt", "ChaCha20Poly1305"),
    Case("botan", "3des-192", "cbc", "encrypt", "TripleDES/CBC/NoPadding"),
    Case("botan", "idea", "ecb", "encrypt", "IDEA"),
]


def openssl_speed(case: Case) -> float:
    flags = f"-mr -elapsed -seconds 1 -bytes {case.kib * 1024}"
    if case.direction == "decrypt":
        flags += " -decrypt"
    if case.mode in ("gcm", "poly1305"):
        # Without it, the tool leaves out each message's nonce and tag.
        flags += " -aead"
    lines = run(f"openssl speed {flags} -evp {case.their_name}").splitlines()
    return next(float(line.split(":")[-1]) for line in lines if line.startswith("+F:")) / 1e6


def botan_speed(case: Case) -> float:
    flags = f"--format=json --msec=200 --buf-size={case.kib * 1024}"
    records = json.loads(run(f"botan speed {flags} {case.their_name}"))
    return next(float(record["bps"]) for record in records if record["op"] == case.direction) / 1e6


def cipherlab_speed(case: Case) -> tuple[float, str]:
    """The speed in MB/s, and the version of the library."""
    table = run(
        f"cipherlab bench --provider {case.provider} --cipher {case.cipher} --mode {case.mode}"
        f" --direction {case.direction} --size {case.kib}KiB --time 300ms --format csv --no-save"
    )
    row = next(csv.DictReader(table.splitlines()))
    return float(row["mb_per_s"]), row["provider_version"]


def compare(case: Case, rounds: int) -> tuple[float, list[str]]:
    """The median ratio of our figure to the tool's, and the case's row in the table."""
    their_speed = openssl_speed if case.provider == "openssl" else botan_speed
    theirs, ours, version = [], [], ""
    for _ in range(rounds):
        theirs.append(their_speed(case))
        speed, version = cipherlab_speed(case)
        ours.append(speed)
    ratio = statistics.median(our / their for our, their in zip(ours, theirs, strict=True))
    name = f"{case.provider} {version}, {case.cipher} {case.mode} {case.direction}"
    medians = [f"{statistics.median(speeds):,.0f}" for speeds in (theirs, ours)]
    return ratio, [name, f"{case.kib} KiB", *medians, f"{ratio:.3f}"]


def main() -> int:
    options = parse_options(__doc__, ["openssl", "botan"])
    with workspace(options, options.parts):
        cases = [case for case in CASES if case.provider in options.parts]
        compared = [compare(case, options.rounds) for case in cases]
    header = ["Case", "Message", "Its own tool, MB/s", "cipherlab bench, MB/s", "Ratio"]
    print_table(header, [row for _, row in compared])
    return int(any(abs(ratio - 1) > TOLERANCE for ratio, _ in compared))


if __name__ == "__main__":
    sys.exit(main())
