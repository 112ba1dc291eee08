"""Turn pip's installation report into the lock: write_lock.py REPORT LOCK."""

import json
import sys
from pathlib import Path

report, lock = map(Path, sys.argv[1:])
packages = [entry["metadata"] for entry in json.loads(report.read_bytes())["install"]]
# A local version such as +cpu is one platform's build of the release.
pins = [f"{package['name'].lower()}=={package['version'].partition('+')[0]}" for package in packages]
# torch chooses its own GPU libraries, which exist for some platforms only.
pins = sorted(pin for pin in pins if not pin.startswith(("detectcore==", "cuda-", "nvidia-", "triton==")))
lock.write_text("\n".join(["# Written by `make lock` from pyproject.toml.", *pins, ""]))
