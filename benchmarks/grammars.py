"""What each grammar costs on whole files: `python -m benchmarks.grammars [FILES]`."""

import sys
import timeit
from functools import partial
from pathlib import Path

from benchmarks import inputs
from ptxlint.syntax.parser import Parser, outline_tree


def main(files: dict[str, bytes]) -> None:
    parser = Parser()
    print(f"{'ms per MB, and nodes':32}{'outline':>18}{'full':>18}")
    for name, data in files.items():
        cells = []
        for parse in (
            partial(outline_tree, data),
            partial(parser.tree, data.decode("latin-1")),
        ):
            cost = min(timeit.repeat(parse, number=1, repeat=3)) * 1e9 / len(data)
            cells.append(f"{cost:7.1f}{parse().root_node.descendant_count:11,}")
        print(f"{name[-31:]:32}{''.join(cells)}")


if __name__ == "__main__":
    given = {Path(name).name: Path(name).read_bytes() for name in sys.argv[1:]}
    main(given or {"generated": inputs.module(200, 250).encode()})
