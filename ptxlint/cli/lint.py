"""The `ptxlint` command."""

import json
import sys
from pathlib import Path

import click

from ptxlint.api import Linter


@click.command()
@click.argument("paths", nargs=-1, type=Path)
@click.option("--output-format", default="concise")
def main(paths: tuple[Path, ...], output_format: str) -> None:
    linter = Linter()
    files = [
        it for path in paths for it in (sorted(path.rglob("*.ptx")) if path.is_dir() else [path])
    ]
    found = [it for file in files for it in linter.lint_string(file.read_bytes(), str(file))]
    if output_format == "json":
        print(json.dumps([finding._asdict() for finding in found]))
    else:
        for it in found:
            print(f"{it.path}:{it.line}:{it.column}: {it.severity}[{it.rule}]: {it.message}")
    sys.exit(bool(found))
