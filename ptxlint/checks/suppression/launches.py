"""Launch comments that cannot be read."""

from collections.abc import Iterator

from ptxlint.checks.rule import HEADER, rule
from ptxlint.model.launches import launch_comments, read_launch_comment
from ptxlint.model.module import Function
from ptxlint.problems import Problem

_KERNEL = HEADER + "\n// ptxlint: launch {{ {} }}\n.visible .entry example()\n{{\n    ret;\n}}\n"


@rule(
    "invalid-launch",
    "warning",
    "function",
    bad=_KERNEL.format("threads = 128"),
    good=_KERNEL.format("block = [128]"),
)
def invalid_launch(function: Function) -> Iterator[Problem]:
    """A `// ptxlint: launch` comment is not a launch, so it has no effect."""
    for span, table in launch_comments(function):
        try:
            read_launch_comment(table)
        except ValueError as error:
            yield Problem(span, str(error))
