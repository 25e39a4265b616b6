"""From a one-character edit to new diagnostics, against a cold run on the same 2 MB file.

Usage: python -m benchmarks.server
"""

import asyncio
import random
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

from benchmarks import inputs
from benchmarks.measure import best, program

GOAL = 0.1
EDITS = 20
SHAPES = ((100, 355), (1000, 33))  # Kernels, and steps in each.
SUPPRESSION = "%tid.x;", "%tid.x;  // ptxlint: ignore[memory]"
# Where a character is typed and then deleted: just after this text.
KEYSTROKES = {
    "a typo in an opcode": ("xor", "x"),
    "a digit in a number": (r"shr\.u32 %r\d+, %r\d+, ", "1"),
    "a line break": ("ret;", "\n"),
}
OUTSIDE_BODIES = {"a kernel's name": (r"\.entry k", "x")}


class Session:
    """A server process with one open document."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._text = path.read_text()
        self._version = 0
        self._client = LanguageClient("benchmark", "1")
        self._published: asyncio.Queue[object] = asyncio.Queue()
        self._client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
            lambda params: self._published.put_nowait(params)
        )

    async def open(self) -> None:
        client = self._client
        await client.start_io(program("ptxlint"), "--server")
        await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
        item = types.TextDocumentItem(self._path.as_uri(), "ptx", self._version, self._text)
        client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        await self._published.get()

    async def close(self) -> None:
        await self._client.shutdown_async(None)
        self._client.exit(None)
        await self._client.stop()  # type: ignore[no-untyped-call]

    async def keystrokes(self, after: str, character: str) -> list[float]:
        """The seconds for each edit, at places all over the file."""
        places = [found.end() for found in re.finditer(after, self._text)]
        times = []
        for offset in random.Random(0).sample(places, EDITS // 2):
            line = self._text.count("\n", 0, offset)
            start = types.Position(line, offset - self._text.rfind("\n", 0, offset) - 1)
            end = types.Position(line, start.character + 1)
            if character == "\n":
                end = types.Position(line + 1, 0)
            times.append(await self._edit(types.Range(start, start), character))
            times.append(await self._edit(types.Range(start, end), ""))
        return times

    async def _edit(self, region: types.Range, text: str) -> float:
        self._version += 1
        document = types.VersionedTextDocumentIdentifier(self._version, self._path.as_uri())
        change = types.TextDocumentContentChangePartial(region, text)
        start = time.perf_counter()
        self._client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        await self._published.get()
        return time.perf_counter() - start


async def measure(path: Path) -> bool:
    """Print the times for one file, and return whether edits in bodies meet the goal."""
    (cold,) = best([[program("ptxlint"), path]], runs=3)
    print(f"{path.stem}, {path.stat().st_size / 1e6:.1f} MB: a cold run takes {cold * 1e3:.0f} ms")
    session = Session(path)
    await session.open()
    ratios = {}
    for name, keystroke in (KEYSTROKES | OUTSIDE_BODIES).items():
        times = await session.keystrokes(*keystroke)
        median = statistics.median(times)
        ratios[name] = median / cold
        print(
            f"  {name:20} median {median * 1e3:5.1f} ms, {ratios[name]:.3f} of that;"
            f" slowest {max(times) * 1e3:.0f} ms"
        )
    await session.close()
    return all(ratios[name] <= GOAL for name in KEYSTROKES)


def main() -> int:
    texts = {f"{kernels} kernels": inputs.module(kernels, steps) for kernels, steps in SHAPES}
    texts["100 kernels and a suppression"] = texts["100 kernels"].replace(*SUPPRESSION, 1)
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for name, text in texts.items():
            path = Path(folder, f"{name}.ptx")
            path.write_text(text)
            results.append(asyncio.run(measure(path)))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
