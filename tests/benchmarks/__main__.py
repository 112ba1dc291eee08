"""Run benchmarks: python -m tests.benchmarks DATA [NAME ...]. Each is a bench_NAME.py with run(data)."""

import argparse
from importlib import import_module
from pathlib import Path

NAMES = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the folder of public rating logs")
parser.add_argument("names", nargs="*", help=f"any of {', '.join(NAMES)}; all by default")
arguments = parser.parse_args()
if unknown := set(arguments.names) - set(NAMES):
    parser.error(f"no benchmark is named {', '.join(unknown)}")
for name in arguments.names or NAMES:
    print(f"\n## {name}", flush=True)
    import_module(f"tests.benchmarks.bench_{name}").run(arguments.data.resolve())
