"""The message for each way in which an operand may not fit."""

from collections.abc import Callable

from ptxlint.isa.explain.misfits import wrong_address, wrong_call, wrong_scalar, wrong_vector
from ptxlint.isa.explain.misfits.bad_operand import BadOperand
from ptxlint.isa.matching.misfit import Cause
from ptxlint.problems import Problem

MESSAGES: dict[Cause, Callable[[BadOperand], Problem]] = {
    "kind": wrong_scalar.wrong_kind,
    "type": wrong_scalar.wrong_type,
    "number-type": wrong_scalar.wrong_number,
    "range": wrong_scalar.out_of_range,
    "sign": wrong_scalar.wrong_sign,
    "special": wrong_scalar.misused_special,
    "component": wrong_scalar.wrong_component,
    "selector": wrong_scalar.wrong_selector,
    "length": wrong_vector.wrong_length,
    "element": wrong_vector.wrong_element,
    "only-sinks": wrong_vector.only_sinks,
    "mixed": wrong_vector.mixed_elements,
    "pack": wrong_vector.wrong_pack,
    "address-type": wrong_address.wrong_address_type,
    "space": wrong_address.wrong_space,
    "not-array": wrong_address.not_an_array,
    "index": wrong_address.wrong_index,
    "absolute": wrong_address.bare_number,
    "base": wrong_address.wrong_base,
    "narrow-base": wrong_address.wide_base,
    "listed-offset": wrong_address.listed_offset,
    "writes-input": wrong_address.writes_input,
    "reads-result": wrong_address.reads_result,
    "call-parameter": wrong_address.call_parameter,
    "passes-formal": wrong_call.passes_formal,
    "call-count": wrong_call.wrong_count,
    "no-results": wrong_call.wrong_count,
    "no-arguments": wrong_call.wrong_count,
    "call-kind": wrong_call.wrong_item_kind,
    "call-item": wrong_call.wrong_item,
    "no-prototype": wrong_call.no_prototype,
    "direct-prototype": wrong_call.needless_prototype,
}
