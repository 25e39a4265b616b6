"""The message for each way in which an operand may not fit."""

from collections.abc import Callable

from ptxlint.isa.explain import addresses, calls, scalars, vectors
from ptxlint.isa.explain.site import Site
from ptxlint.isa.misfit import Cause
from ptxlint.problems import Problem

MESSAGES: dict[Cause, Callable[[Site], Problem]] = {
    "kind": scalars.wrong_kind,
    "type": scalars.wrong_type,
    "number-type": scalars.wrong_number,
    "range": scalars.out_of_range,
    "sign": scalars.wrong_sign,
    "special": scalars.misused_special,
    "component": scalars.wrong_component,
    "selector": scalars.wrong_selector,
    "length": vectors.wrong_length,
    "element": vectors.wrong_element,
    "only-sinks": vectors.only_sinks,
    "mixed": vectors.mixed_elements,
    "pack": vectors.wrong_pack,
    "address-type": addresses.wrong_address_type,
    "space": addresses.wrong_space,
    "not-array": addresses.not_an_array,
    "index": addresses.wrong_index,
    "absolute": addresses.bare_number,
    "base": addresses.wrong_base,
    "narrow-base": addresses.wide_base,
    "listed-offset": addresses.listed_offset,
    "writes-input": addresses.writes_input,
    "reads-result": addresses.reads_result,
    "call-parameter": addresses.call_parameter,
    "passes-formal": calls.passes_formal,
    "call-count": calls.wrong_count,
    "no-results": calls.wrong_count,
    "no-arguments": calls.wrong_count,
    "call-kind": calls.wrong_item_kind,
    "call-item": calls.wrong_item,
    "no-prototype": calls.no_prototype,
    "direct-prototype": calls.needless_prototype,
}
