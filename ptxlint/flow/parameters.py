"""What a function's header says of its parameters and results."""

from ptxlint.model.module import Function


def parameter_names(function: Function) -> list[str]:
    parameters = function.header.parameters if function.header else ()
    return [it.name.text for parameter in parameters for it in parameter.declarators]


def result_names(function: Function) -> list[str]:
    results = function.header.results if function.header else ()
    return [it.name.text for result in results for it in result.declarators]


def promised_alignments(function: Function) -> dict[str, int]:
    """For each parameter with `.ptr` and `.align`, the alignment of what it points to."""
    promises = {}
    for parameter in function.header.parameters if function.header else ():
        is_pointer = False
        for qualifier in parameter.qualifiers:
            is_pointer |= qualifier.name.text == "ptr"
            if is_pointer and qualifier.name.text == "align" and qualifier.arguments[0].value > 1:
                promises[parameter.declarators[0].name.text] = int(qualifier.arguments[0].value)
    return promises
