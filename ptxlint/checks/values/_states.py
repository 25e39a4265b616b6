"""What the rules on the carry flag and on results share."""

from ptxlint.flow.unwritten import State, Unwritten
from ptxlint.model.module import Function


def unset_reads(function: Function, state: State) -> list[int]:
    """The readers that a thread can reach before any writer."""
    exposure = function.once(Unwritten).exposure(state)
    if exposure is None or exposure.always:
        return exposure.always if exposure else []
    from ptxlint.simulator.trials.undefined import first_uses

    use = first_uses(function, [state.name]).get(state.name)
    return [use.op.index if use.op.index in state.readers else state.readers[-1]] if use else []
