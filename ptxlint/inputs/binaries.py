"""The PTX in libraries, objects, archives, executables, fatbins and wheels. cuobjdump reads them.

It is asked for a dump, not for files: it would name those after strings in the binary, and write
two modules of one name to the same file.
"""

import os
import shutil
import subprocess
from collections.abc import Generator, Iterator
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory, TemporaryFile
from typing import TYPE_CHECKING

from ptxlint.inputs.files import CHUNK, COMPILED_MAGIC, ZIP_MAGIC, is_binary, read_stream
from ptxlint.inputs.line_markers import Line
from ptxlint.inputs.modules import NO_PTX, ModuleText, dumped_modules, split_modules
from ptxlint.problems import InputError
from ptxlint.syntax.source import check_size

if TYPE_CHECKING:
    from zipfile import ZipFile

MOST_PTX_BYTES = 2**30  # In one binary. Each module is held to the limit of a file as well.
MOST_UNPACKED_BYTES = 4 * 2**30  # Of the binaries in one wheel.
_NO_DEVICE_CODE = "does not contain device code"


def binary_modules(path: str) -> list[ModuleText]:
    """Each is named as if the binary were a folder. Raises `InputError` or `OSError`."""
    is_wheel = is_binary(path, (ZIP_MAGIC,))
    texts, size = [], 0
    with closing(_in_wheel(path) if is_wheel else _in_compiled(path, path)) as coming:
        for text in coming:
            texts.append(text)
            size += len(text.data)
            _check_total(size)
    if not texts:
        raise InputError(NO_PTX)
    return texts


def _check_total(size: int) -> None:
    if size > MOST_PTX_BYTES:
        raise InputError(f"its PTX is larger than the limit of {MOST_PTX_BYTES >> 20} MiB")


def _in_wheel(path: str) -> Generator[ModuleText, None, None]:
    from zipfile import BadZipFile, ZipFile
    from zlib import error as BadStream

    try:
        with ZipFile(path) as wheel, TemporaryDirectory(prefix="ptxlint-") as folder:
            yield from _in_members(wheel, path, os.path.join(folder, "member"))
    except (BadZipFile, BadStream, EOFError, RuntimeError) as error:
        raise InputError(f"it cannot be unpacked: {error}") from error


def _in_members(wheel: "ZipFile", path: str, scratch: str) -> Iterator[ModuleText]:
    """Each binary in turn is written to `scratch`, so no name in the wheel chooses a place."""
    unpacked = 0
    for member in sorted(wheel.infolist(), key=lambda it: it.filename):
        name = f"{path}/{member.filename}"
        try:
            with wheel.open(member) as content:
                if name.lower().endswith(".ptx"):
                    check_size(member.file_size)
                    yield from split_modules(name, read_stream(content))
                elif (start := content.read(8)).startswith(COMPILED_MAGIC):
                    if (unpacked := unpacked + member.file_size) > MOST_UNPACKED_BYTES:
                        limit = f"{MOST_UNPACKED_BYTES >> 20} MiB"
                        raise InputError(f"the binaries unpack to more than the limit of {limit}")
                    with open(scratch, "wb") as file:
                        file.write(start)
                        shutil.copyfileobj(content, file, CHUNK)
                    yield from _in_compiled(scratch, name)
        except InputError as error:
            raise InputError(f"{member.filename}: {error}") from None


def _in_compiled(file: str, path: str) -> Generator[ModuleText, None, None]:
    """The names are those that `cuobjdump -all -xptx all` gives, but for any that it repeats."""
    dump, taken = _dump(file, path), set()
    for number, text in enumerate(dumped_modules(path, dump), 1):
        assert text.entry is not None
        name = f"{PureWindowsPath(text.entry.source).stem}.{text.entry.target}.ptx"
        if not text.entry.source or name in taken:
            name = f"{Path(path).stem}.{number}.{text.entry.target}.ptx"
        taken.add(name)
        yield text._replace(path=f"{path}/{name}", first_line=Line(f"{path}/{name}", 1))


def _dump(file: str, path: str) -> bytes:
    file = os.path.abspath(file)
    # Without `-all`, it passes over the PTX of all that nvlink has linked.
    command = _cuobjdump(), "-all", "-ptx", file
    with (
        TemporaryFile() as complaints,
        subprocess.Popen(
            command,
            cwd=os.path.dirname(file),  # A thin archive names its members from there.
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=complaints,
        ) as process,
    ):
        assert process.stdout is not None
        try:
            dump = read_stream(process.stdout, _check_total)
        except BaseException:
            process.kill()
            raise
        status = process.wait()
        complaints.seek(0)
        complaint = os.fsdecode(complaints.readline(1000)).replace(file, path)
    if status and _NO_DEVICE_CODE not in complaint:
        why = complaint.split(":", 1)[-1].strip() or f"it ended with status {status}"
        raise InputError(f"cuobjdump cannot read it: {why}")
    return dump


def _cuobjdump() -> str:
    """The one on PATH comes first, since it is likely that of the toolkit that built the binary."""
    if program := shutil.which("cuobjdump"):
        return os.path.abspath(program)
    package = find_spec("nvidia")
    for folder in (package and package.submodule_search_locations) or ():
        for programs in sorted(Path(folder).glob("cu*/bin"), reverse=True):
            if program := shutil.which("cuobjdump", path=programs):
                return program
    raise InputError(
        "reading a binary takes NVIDIA's cuobjdump: put the CUDA toolkit's on PATH, or install "
        "the extra `ptxlint[binaries]`, which is `pip install nvidia-cuda-cuobjdump`"
    )
