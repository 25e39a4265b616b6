"""What a condition is made from, when one thread passes it to the others through shared memory."""

from ptxlint.analysis.decisions import Decision
from ptxlint.analysis.events import Events
from ptxlint.analysis.formulas import LOAD
from ptxlint.analysis.regions import Regions
from ptxlint.analysis.sources import Source, Sources, joined
from ptxlint.analysis.values import Value, Values
from ptxlint.model.module import Function


def relayed_source(function: Function, decision: Decision) -> Source:
    """The source of a test, with what was stored in a flag in place of the flag's load."""
    value, sources = decision.value, function.once(Sources)
    if value is None or not value.operation.is_arithmetic or not function.is_kernel:
        return decision.source
    tested = function.once(Values).inputs(value)
    return joined([sources.of(_stored(function, it) or it) for it in tested])


def _stored(function: Function, value: Value) -> Value | None:
    """What a load gets, if a single store fills its variable, and at that very place."""
    events, regions = function.once(Events), function.once(Regions)
    load = events.of("read strong-read").get(value.index) if value.operation is LOAD else None
    if load is None or events.of("call"):
        return None
    read, fills = regions.of(load)[0], regions.of_kind("fill")
    writes = fills.get(read.variable, []) if read.variable else []
    if len(writes) != 1 or writes[0].event.at not in events.of("write strong-write"):
        return None
    given, wanted = (regions.footprint(it, None) for it in (writes[0], read))
    if not (given.spread.is_exact and wanted.spread.is_exact) or given.words != wanted.words:
        return None
    return function.once(Values).named(writes[0].event.at, "b")
