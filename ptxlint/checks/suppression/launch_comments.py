"""Launch comments that cannot be read."""

from collections.abc import Iterator

from ptxlint.checks.rule import rule
from ptxlint.model.module import Function, Module
from ptxlint.problems import Problem
from ptxlint.simulator.survey import needs_run


@rule("invalid-launch", "warning", "function")
def invalid_launch(function: Function) -> Iterator[Problem]:
    """A `// ptxlint: launch` comment is not a launch, so it has no effect.

    Example:
      - // ptxlint: launch { threads = 128 }
      + // ptxlint: launch { block = [128] }
        .visible .entry example()
        {
            ret;
        }
    """
    if not function.module.once(_may_have_launches):
        return
    from ptxlint.model.launch_lookup import launch_comments, launches_in_source
    from ptxlint.model.launches import read_launch_comment

    comments = [(span, "", table) for span, table in launch_comments(function)]
    if function.header and needs_run(function):  # Only then is the source worth reading.
        name, lead = function.header.name.span, f"in the launch comment of `{function.name}`: "
        comments += [(name, lead, table) for table in launches_in_source(function)]
    for span, lead, table in comments:
        try:
            read_launch_comment(table)
        except ValueError as error:
            yield Problem(span, f"{lead}{error}")


def _may_have_launches(module: Module) -> bool:
    has_sources = any(it.name.text == "file" for it in module.directives)
    return has_sources or "ptxlint:" in module.source.text
