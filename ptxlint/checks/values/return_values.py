"""What a function returns."""

from collections.abc import Iterator

from ptxlint.checks.rule import rule
from ptxlint.model.module import Function
from ptxlint.problems import Problem, Related, Span

_EXAMPLE = """
    .version 8.7
    .target sm_90
    .address_size 64

    .func (.param .b32 result) zero()
    {{
        {}ret;
    }}
"""


@rule(
    "unset-result",
    "warning",
    "function",
    bad=_EXAMPLE.format(""),
    good=_EXAMPLE.format("st.param.b32 [result], 0;\n        "),
    handwritten_only=True,
)
def unset_result(function: Function) -> Iterator[Problem]:
    """A function can return without having written its result, so its caller gets any value."""
    if not function.header or not function.header.results:
        return
    from ptxlint.checks.values._states import unset_reads
    from ptxlint.flow.unwritten import result_state

    listing = function.listing
    returns = [*listing.with_effect("return"), len(listing.shapes)]
    closing_brace = Span(function.span.end - 1, function.span.end)
    for name in [it.name for result in function.header.results for it in result.declarators]:
        for read in unset_reads(function, result_state(function, name.text, returns)):
            yield Problem(
                listing.span(read) if read != returns[-1] else closing_brace,
                f"`{function.name}` can return here without having set `{name.text}`",
                f"write `{name.text}` on each path that returns",
                related=(Related(name.span, "the result is declared here"),),
            )
