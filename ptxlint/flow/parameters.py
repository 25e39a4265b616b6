"""What a function's header says of its parameters and results."""

from itertools import dropwhile

from ptxlint.model.headers import RepeatedHeader
from ptxlint.model.module import Function


def parameter_names(function: Function) -> list[str]:
    symbols = function.module.pieces.parameters_of(function.header) if function.header else []
    return [it.name for it in symbols if it.facts.role != "result"]


def result_names(function: Function) -> list[str]:
    symbols = function.module.pieces.parameters_of(function.header) if function.header else []
    return [it.name for it in symbols if it.facts.role == "result"]


def promised_alignments(function: Function) -> dict[str, int]:
    """For each parameter with `.ptr` and `.align`, the alignment of what it points to."""
    header = function.header
    if isinstance(header, RepeatedHeader):
        header = header.original  # It has the same qualifiers, and is parsed already.
    parameters = zip(parameter_names(function), header.parameters if header else (), strict=False)
    return {
        name: int(qualifier.arguments[0].value)
        for name, parameter in parameters
        for qualifier in dropwhile(lambda it: it.name.text != "ptr", parameter.qualifiers)
        if qualifier.name.text == "align" and qualifier.arguments[0].value > 1
    }
