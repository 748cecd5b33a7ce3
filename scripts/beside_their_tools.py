"""Puts cipherlab's figures for OpenSSL and Botan beside those of their own tools.

cipherlab is a contestant in its own benchmark, so this checks that it does not slow its rivals.
Each pair of figures is taken back to back, several times, and the median ratio is judged. The exit
status is 1 if any of cipherlab's figures is over 5% from the tool's.

    python3 scripts/beside_their_tools.py target/release/cipherlab
"""

import argparse
import csv
import json
import statistics
import subprocess
import sys
from dataclasses import dataclass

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


def output_of(*command: str) -> str:
    try:
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout
    except OSError as error:
        sys.exit(f"cannot run {command[0]}: {error.strerror}")
    except subprocess.CalledProcessError as error:
        sys.exit(f"{' '.join(command)} failed: {error.stderr.strip()}")


def openssl_speed(case: Case) -> float:
    flags = ["-mr", "-elapsed", "-seconds", "1", "-bytes", str(case.kib * 1024)]
    if case.direction == "decrypt":
        flags.append("-decrypt")
    if case.mode in ("gcm", "poly1305"):
        # Without it, the tool leaves out each message's nonce and tag.
        flags.append("-aead")
    lines = output_of("openssl", "speed", *flags, "-evp", case.their_name).splitlines()
    return next(float(line.split(":")[-1]) for line in lines if line.startswith("+F:")) / 1e6


def botan_speed(case: Case) -> float:
    flags = ["--format=json", "--msec=200", f"--buf-size={case.kib * 1024}"]
    records = json.loads(output_of("botan", "speed", *flags, case.their_name))
    return next(float(record["bps"]) for record in records if record["op"] == case.direction) / 1e6


def cipherlab_speed(program: str, case: Case) -> tuple[float, str]:
    flags = ["--provider", case.provider, "--cipher", case.cipher, "--mode", case.mode]
    flags += ["--direction", case.direction, "--size", f"{case.kib}KiB", "--time", "300ms"]
    table = output_of(program, "bench", *flags, "--format", "csv", "--no-save")
    row = next(csv.DictReader(table.splitlines()))
    return float(row["mb_per_s"]), row["provider_version"]


def compare(program: str, case: Case, rounds: int) -> float:
    """Prints the case's row, and returns the median ratio of our figure to the tool's."""
    their_speed = openssl_speed if case.provider == "openssl" else botan_speed
    theirs, ours, version = [], [], ""
    for _ in range(rounds):
        theirs.append(their_speed(case))
        speed, version = cipherlab_speed(program, case)
        ours.append(speed)
    ratio = statistics.median(our / their for our, their in zip(ours, theirs, strict=True))
    cells = [f"{case.provider} {version}", f"{case.cipher} {case.mode} {case.direction}"]
    cells.append(f"{case.kib} KiB")
    cells += [f"{statistics.median(speeds):,.0f}" for speeds in (theirs, ours)]
    print(f"| {' | '.join(cells)} | {ratio:.3f} |", flush=True)
    return ratio


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cipherlab", help="a release build of cipherlab")
    parser.add_argument("--rounds", type=int, default=5, choices=range(1, 100), metavar="N")
    parser.add_argument("--only", choices=["openssl", "botan"])
    args = parser.parse_args()
    print("| Library | Case | Message | Its own tool, MB/s | cipherlab bench, MB/s | Ratio |")
    print("| --- | --- | ---: | ---: | ---: | ---: |")
    cases = [case for case in CASES if args.only in (None, case.provider)]
    ratios = [compare(args.cipherlab, case, args.rounds) for case in cases]
    return int(any(abs(ratio - 1) > TOLERANCE for ratio in ratios))


if __name__ == "__main__":
    sys.exit(main())
