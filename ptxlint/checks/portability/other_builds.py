"""The rules of `--arch` and `--cuda`. Without those settings they import nothing more."""

from collections.abc import Iterator

from ptxlint.checks.rule import rule
from ptxlint.model.module import Module
from ptxlint.problems import Problem

_KERNEL = ".address_size 64\n.entry k()\n{\n    ret;\n}\n"


@rule(
    "unsupported-arch",
    "error",
    "module",
    bad=".version 8.0\n.target sm_90\n" + _KERNEL,
    good=".version 8.0\n.target sm_80\n" + _KERNEL,
    in_fragments=True,
    options={"arch": ["sm_80"]},
)
def unsupported_arch(module: Module) -> Iterator[Problem]:
    """ptxas would reject the file for an architecture that `--arch` names.

    The finding says whether another `.target` line is enough. If it is not, each use of a feature
    that stands in the way is reported, with all the architectures that lack it.
    """
    if module.build.arches:
        from ptxlint.checks.portability._obstacles import arch_problems

        yield from arch_problems(module)


@rule(
    "unsupported-toolkit",
    "error",
    "module",
    bad=".version 8.7\n.target sm_80\n" + _KERNEL,
    good=".version 8.4\n.target sm_80\n" + _KERNEL,
    in_fragments=True,
    options={"cuda": "12.4"},
)
def unsupported_toolkit(module: Module) -> Iterator[Problem]:
    """The toolkit that `--cuda` names would reject the file, or a target that `--arch` names.

    For an ISA version that is too new, the finding says whether a lower `.version` line is enough.
    If it is not, each use of a feature that stands in the way is reported. Toolkits also drop old
    GPUs, and CUDA 12.8 to 13.0 reject a comment that is not ASCII.
    """
    if module.build.cuda:
        from ptxlint.checks.portability._obstacles import toolkit_problems

        yield from toolkit_problems(module, module.build.cuda)
