"""What the settings say of how a file is built, checked against the tables."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ptxlint.inputs.modules import FatbinEntry
from ptxlint.isa.targets import Targets
from ptxlint.messages.suggestions import suggestion
from ptxlint.model.module import Build
from ptxlint.project.patterns import PerFile
from ptxlint.project.settings import Settings, SettingsError

if TYPE_CHECKING:
    from ptxlint.model.launches import Launch

_DECLARED_BY_OPTIX = "_optix_*"


class BuildSettings:
    """Raises `SettingsError` for any wrong value, even one that no file of this run gets."""

    def __init__(self, settings: Settings, targets: Targets) -> None:
        self._settings, self._targets = settings, targets
        arches = {k: self._arches(it, "per-file-arch") for k, it in settings.per_file_arch.items()}
        cudas = {k: self._release(it, "per-file-cuda") for k, it in settings.per_file_cuda.items()}
        self._file_arches = PerFile(settings.root, arches)
        self._file_cudas = PerFile(settings.root, cudas)
        self._default = Build(
            (_DECLARED_BY_OPTIX, *settings.declared_elsewhere),
            self._arches(settings.arch, "arch"),
            None if settings.cuda is None else self._release(settings.cuda, "cuda"),
            tuple(map(self._launch, settings.launch)),
        )

    def for_file(self, path: str) -> Build:
        """The last pattern that names the file wins."""
        *_, arches = self._default.arches, *self._file_arches.values_for(path)
        *_, cuda = self._default.cuda, *self._file_cudas.values_for(path)
        launches = self._default.launches
        if path.endswith(".ptx") and os.path.isfile(metadata := path.removesuffix("ptx") + "json"):
            from ptxlint.inputs.triton_cache import cached_launches

            launches += cached_launches(metadata)
        return self._default._replace(arches=arches, cuda=cuda, launches=launches)

    def left_to(
        self, entry: FatbinEntry, fatbin: Iterable[FatbinEntry], arches: Iterable[str]
    ) -> tuple[str, ...]:
        """The GPUs that an entry answers for: not those that only others of its fatbin serve."""
        return tuple(
            arch
            for arch in arches
            if self._serves(entry, arch) or not any(self._serves(it, arch) for it in fatbin)
        )

    def _serves(self, entry: FatbinEntry, arch: str) -> bool:
        """PTX is compiled for later GPUs too, but a cubin runs only on its own generation."""
        own, gpu = self._targets.get(entry.target), self._targets.get(arch)
        if not (own and gpu and own.runs_on(gpu)):
            return False
        return entry.kind == "ptx" or own.number // 10 == gpu.number // 10

    def _arches(self, names: Iterable[str], key: str) -> tuple[str, ...]:
        arches = []
        for name in names:
            if not (target := self._targets.get(name)):
                word = name if name[:1].isalpha() else f"sm_{name}"
                advice = suggestion(word, map(str, self._targets.all))
                raise self._error(key, f"unknown target `{name}`; {advice}")
            arches.append(target.name)
        return tuple(dict.fromkeys(arches))

    def _release(self, cuda: str, key: str) -> str:
        if not self._targets.version_for_cuda(cuda):
            newest = self._targets.cuda_for_version(self._targets.newest_version)
            message = f"unknown CUDA release `{cuda}`; write one like 12.4, up to {newest}"
            raise self._error(key, message)
        return cuda

    def _launch(self, table: Mapping[str, Any]) -> "Launch":
        from ptxlint.model.launches import read_launch

        if "kernel" not in table:
            raise self._error("launch", "each launch needs a `kernel`: a name or a pattern")
        try:
            return read_launch(table)
        except ValueError as error:
            raise self._error("launch", str(error)) from None

    def _error(self, key: str, message: str) -> SettingsError:
        return SettingsError(self._settings.blame(key, message))
