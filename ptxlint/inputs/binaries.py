"""The PTX in libraries, objects, archives, executables, fatbins and wheels. cuobjdump reads them.

It is asked for a dump, not for files: it would name those after strings in the binary, and write
two modules of one name to the same file.
"""

import os
import shutil
import subprocess
from functools import partial
from importlib.util import find_spec
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory, TemporaryFile
from typing import TYPE_CHECKING

from ptxlint.inputs.files import (
    CHUNK,
    COMPILED_MAGIC,
    MAGIC_BYTES,
    ZIP_MAGIC,
    is_binary,
    read_stream,
)
from ptxlint.inputs.modules import NO_PTX, Line, ModuleText, dumped_modules, split_modules
from ptxlint.problems import InputError

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

MOST_PTX_BYTES = 2**30  # In one binary. Each module is held to the limit of a file as well.
MOST_UNPACKED_BYTES = 4 * 2**30  # From one wheel.
_NO_DEVICE_CODE = "does not contain device code"


def binary_modules(path: str, threads: int = 1) -> list[ModuleText]:
    """Each is named as if the binary were a folder. Raises `InputError` or `OSError`."""
    texts = _in_wheel(path, threads) if is_binary(path, (ZIP_MAGIC,)) else _in_compiled(path, path)
    if not texts:
        raise InputError(NO_PTX)
    return [it._replace(binary=path) for it in texts]


def _check_total(size: int) -> None:
    if size > MOST_PTX_BYTES:
        raise InputError(f"its PTX is larger than the limit of {MOST_PTX_BYTES >> 20} MiB")


def _in_wheel(path: str, threads: int) -> list[ModuleText]:
    from concurrent.futures import ThreadPoolExecutor
    from zipfile import BadZipFile, ZipFile
    from zlib import error as BadStream

    texts, size = [], 0
    try:
        with (
            TemporaryDirectory(prefix="ptxlint-") as folder,
            ZipFile(path) as wheel,
            ThreadPoolExecutor(threads) as pool,
        ):
            members = [it for it in wheel.infolist() if _may_hold_ptx(wheel, it)]
            if sum(it.file_size for it in members) > MOST_UNPACKED_BYTES:
                limit = MOST_UNPACKED_BYTES >> 20
                raise InputError(f"it unpacks to more than the limit of {limit} MiB")
            try:
                for found in pool.map(partial(_in_member, wheel, path, folder), members):
                    texts += found
                    _check_total(size := size + sum(len(it.data) for it in found))
            finally:
                pool.shutdown(cancel_futures=True)
    except (BadZipFile, BadStream, EOFError, RuntimeError, ValueError) as error:
        raise InputError(f"it cannot be unpacked: {str(error) or 'it is cut short'}") from error
    return texts


def _is_ptx(member: "ZipInfo") -> bool:
    return member.filename.lower().endswith(".ptx")


def _may_hold_ptx(wheel: "ZipFile", member: "ZipInfo") -> bool:
    with wheel.open(member) as content:
        return _is_ptx(member) or content.read(MAGIC_BYTES).startswith(COMPILED_MAGIC)


def _in_member(wheel: "ZipFile", path: str, folder: str, member: "ZipInfo") -> list[ModuleText]:
    # Sources are read from the repository around a module's path, so that must not lead elsewhere.
    name = "/".join([path, *(it for it in member.filename.split("/") if it not in ("", ".."))])
    try:
        with wheel.open(member) as content, TemporaryDirectory(dir=folder) as own:
            if _is_ptx(member):
                return split_modules(name, read_stream(content))
            # The name is ours, so that none in the wheel can choose a place.
            with open(scratch := os.path.join(own, "member"), "wb") as file:
                shutil.copyfileobj(content, file, CHUNK)
            return _in_compiled(scratch, name)
    except InputError as error:
        raise InputError(f"{member.filename}: {error}") from None


def _in_compiled(file: str, path: str) -> list[ModuleText]:
    """The names are those that `cuobjdump -all -xptx all` gives, but for any that it repeats."""
    texts: dict[str, ModuleText] = {}
    for number, text in enumerate(dumped_modules(path, _dump(file, path)), 1):
        assert text.entry is not None
        name = f"{path}/{PureWindowsPath(text.entry.source).stem}.{text.entry.target}.ptx"
        if not text.entry.source or name in texts:
            name = f"{path}/{Path(path).stem}.{number}.{text.entry.target}.ptx"
        texts[name] = text._replace(path=name, first_line=Line(name, 1))
    return list(texts.values())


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
