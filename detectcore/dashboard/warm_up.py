"""Compiles the kernels and imports the models while the analyst is still choosing a file."""


def run_every_method() -> None:
    pass
