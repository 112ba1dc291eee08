from pathlib import Path

INPUTS = Path(__file__).with_name("inputs")
