"""Puts the faults that the simulator has met into words, for the rules that rest on it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ptxlint.checks.rule import Rule
from ptxlint.flow.uniformity import Uniformity
from ptxlint.flow.value_graph import Values
from ptxlint.messages.wording import all_names, listing, series
from ptxlint.model.module import Function, Module
from ptxlint.model.scopes import written_name
from ptxlint.problems import UNFINISHED_ANALYSIS, Problem, Related, Span
from ptxlint.simulator.survey import fault_table, needs_run
from ptxlint.syntax.constants import WARP_SIZE

if TYPE_CHECKING:
    from ptxlint.model.launches import Dimensions
    from ptxlint.simulator.program import Op
    from ptxlint.simulator.record import Event
    from ptxlint.simulator.trials.trial import Witness

_DOES = {"read": "reads", "write": "writes", "update": "updates"}
_DID = {"read": "read", "write": "wrote", "update": "updated"}
_COMMITS = {
    "copy": "cp.async.commit_group",
    "bulk": "cp.async.bulk.commit_group",
    "wgmma": "wgmma.commit_group",
}


def simulated(name: str, explanation: str, bad: str = "", good: str = "") -> Rule:
    """A rule whose findings all come from running the function."""
    return Rule(name, "warning", explanation, bad, good, lambda it: witnessed(it, name), "function")


def witnessed(function: Function, rule: str) -> list[Problem]:
    """The findings of a rule; and once for each function, the gap if its runs fell short."""
    problems = function.once(_problems)
    found = [it for it in problems if it.rule in (rule, UNFINISHED_ANALYSIS)] if problems else []
    if found and problems[-1].rule == UNFINISHED_ANALYSIS:
        problems.pop()
    return found


def other_than(known: list[Problem], problems: list[Problem]) -> list[Problem]:
    """The problems that do not point at the same variable as a known one."""
    declared = {related.span for it in known for related in it.related}
    return [it for it in problems if declared.isdisjoint(other.span for other in it.related)]


def simulated_functions(_module: Module) -> list[str]:
    """The names of the functions that this process has run, as a list kept by `Module.once`."""
    return []


def _problems(function: Function) -> list[Problem]:
    if function.header is None or not needs_run(function):
        return []
    from ptxlint.simulator.trials.verdict import Verdict

    verdict = Verdict(function)
    function.module.once(simulated_functions).append(function.name)
    problems = [_problem(function, it, verdict.is_block_known) for it in verdict.witnesses]
    if verdict.shortfall:
        message = f"`{function.name}` was not run to its end: {verdict.shortfall}"
        if verdict.open_keys:
            message += f"; a `[[launch]]` setting with {listing(verdict.open_keys, 'and')} may help"
        problems.append(Problem(function.header.name.span, message, rule=UNFINISHED_ANALYSIS))
    return problems


def _problem(function: Function, witness: "Witness", is_block_known: bool) -> Problem:
    kind, event, other, facts, _ = witness.fault
    entry, words = function.module.session.once(fault_table)[kind], _words(witness)
    help = entry["help"].format_map(words)
    related = []
    if other:
        related.append(Related(_span(other.op), entry["other"].format_map(words), _calls(other)))
    if other and "absent" in facts:
        related += _source_of_difference(other.op)
    if (wait := facts.get("wait")) and facts["most_pending"] < 0:
        related.append(Related(_span(wait), "this waits only for committed groups"))
        help = f"put `{words['commit']}` before the wait"
    elif wait:
        related.append(Related(_span(wait), "this leaves its group pending"))
        most = facts["most_pending"]
        help = f"the wait's count must be {most} or less" if most else "the wait's count must be 0"
    if ignored := facts.get("ignored_wait"):
        label = "this may return false, and nothing reads its result"
        related.append(Related(_span(ignored), label))
    if inside := facts.get("inside"):
        related.append(Related(_span(inside), "it waits for them all here"))
    if (variable := facts.get("variable")) and "size" in facts:
        label = f"{words['variable']} has {facts['size']} bytes"
        related.append(Related(variable.symbol.span, label))
    message = entry["message"].format_map(words)
    conditions = [] if is_block_known or not function.is_kernel else [_block(witness.block)]
    if witness.condition:
        conditions.append(witness.condition)
    if facts.get("depends_on_data"):
        conditions.append("for some data")
    message += f" ({', '.join(conditions)})" if conditions else ""
    operand = entry.get("operand") or (
        event.op.addresses[0].name if "size" in facts and event.op.addresses else ""
    )
    span = _span(event.op, operand)
    return Problem(span, message, help, None, tuple(related), entry["rule"], _calls(event))


def _calls(event: "Event") -> tuple[Span, ...]:
    return tuple(_span(call) for call in reversed(event.calls))


def _words(witness: "Witness") -> dict[str, Any]:
    (_, event, other, facts, _), block = witness.fault, witness.block
    words = {**facts, "name": event.op.match.name, "thread": _thread(event.thread, block)}
    has_rounds = event.round > 1 or (other is not None and other.round > 1)
    words["round"] = f" in round {event.round}" if has_rounds else ""
    if other:
        words["other_name"] = other.op.match.name
        words["other_thread"] = _thread(other.thread, block)
        words["other_round"] = f" in round {other.round}" if has_rounds else ""
    if other and "role" in facts:
        words["does"], words["other_does"] = _DOES[facts["role"]], _DOES[facts["other_role"]]
        words["did"], words["barrier_advice"] = _DID[facts["other_role"]], _barrier_advice(witness)
    if "variable" in facts:
        variable = facts["variable"]
        words["variable"] = f"`{variable.symbol.name}`" if variable else "shared memory"
        words["place"] = f"byte {facts['offset']} of {words['variable']}"
        words["side"] = "before the start" if facts["offset"] < 0 else "past the end"
    if "column" in facts:
        words["place"] = f"column {facts['column']} of tensor memory"
    if "absent" in facts:
        words["absent"] = _thread(facts["absent"], block)
    if "registers" in facts:
        names = sorted(map(written_name, facts["registers"]), key=lambda it: (len(it), it))
        words["registers"] = all_names(names)
    words["commit"] = _COMMITS.get(facts.get("agent", ""))
    words["lanes"] = _lanes(facts.get("lanes", 0))
    return words


def _barrier_advice(witness: "Witness") -> str:
    _, event, other, *_ = witness.fault
    assert other is not None
    if (event.op, event.round) == (other.op, other.round):
        return "give each thread a place of its own, let only one of them write, or use an atomic"
    if event.thread // WARP_SIZE == other.thread // WARP_SIZE:
        return (
            "put `bar.sync` between the two; `bar.warp.sync` is enough if no other warp takes part"
        )
    return "put `bar.sync` between the two"


def _block(block: "Dimensions") -> str:
    extents = " by ".join(map(str, block)).removesuffix(" by 1").removesuffix(" by 1")
    return f"in a block of {extents} {'thread' if extents == '1' else 'threads'}"


def _thread(number: int, block: "Dimensions") -> str:
    x, y, z = block
    place = (number % x, number // x % y, number // (x * y))[: 3 if z > 1 else 2]
    return f"thread {place}" if y * z > 1 else f"thread {number}"


def _lanes(mask: int) -> str:
    """`lanes 0-7 and 16`."""
    numbers = [it for it in range(WARP_SIZE) if mask >> it & 1]
    firsts = [it for it in numbers if it - 1 not in numbers]
    lasts = [it for it in numbers if it + 1 not in numbers]
    runs = [f"{a}-{b}" if a < b else str(a) for a, b in zip(firsts, lasts, strict=True)]
    return f"{'lanes' if len(numbers) > 1 else 'lane'} {series(runs, 'and')}"


def _span(op: "Op", operand: str = "") -> Span:
    code = op.function.listing
    return code.span(op.index, code.operand(op.index, operand))


def _source_of_difference(branch: "Op") -> Iterator[Related]:
    function = branch.function
    guard = function.once(Values).guard(branch.index)
    if guard and (source := function.once(Uniformity).source_of_difference(guard)):
        yield Related(function.listing.span(source.index), "the difference starts here")
