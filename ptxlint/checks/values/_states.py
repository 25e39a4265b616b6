"""What the rules on the carry flag and on results share."""

from ptxlint.analysis.unwritten import State, Unwritten
from ptxlint.model.module import Function


def unset_reads(function: Function, state: State) -> list[int]:
    """The readers that a thread can reach before any writer."""
    exposure = function.once(Unwritten).exposure(state)
    if exposure is None or exposure.always:
        return exposure.always if exposure else []
    from ptxlint.analysis.trials import Trials

    return [witness.read for witness in Trials(function, [exposure]).find().values()]
