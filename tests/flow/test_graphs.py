"""Dominators and definitions against plain searches, on random control flow."""

import sys

from expectations import kernel
from hypothesis import given, settings
from hypothesis import strategies as st
from sources import read

from ptxlint.flow.control import ControlFlow
from ptxlint.flow.graphs import DominatorTree, reverse, walk
from ptxlint.flow.loops import Loops
from ptxlint.flow.ssa import Definitions, History, Merge

SIZE = 9
quick = settings(max_examples=150, derandomize=True, deadline=None)
graphs = st.lists(st.lists(st.integers(0, SIZE - 1), max_size=3), min_size=SIZE, max_size=SIZE)
JUMPS = [f"{guard}bra L{n};" for guard in ("", "@%p1 ") for n in range(SIZE)]
WORK = ["mov.u32 %r5, 1;", "add.u32 %r5, %r5, 1;", "add.u32 %r6, %r5, 1;"]
bodies = st.lists(st.sampled_from([*JUMPS, *WORK * 5, "ret;"]), min_size=SIZE, max_size=SIZE)


def closure(sources, edges, stops=frozenset()):
    return set(walk(sources, lambda it: () if it in stops else edges[it])) | stops


def function_of(lines):
    body = "\n".join(f"L{number}: {line}" for number, line in enumerate(lines))
    return read(kernel(body)).functions[0]


@quick
@given(graphs)
def test_a_node_dominates_what_is_cut_off_without_it(successors):
    predecessors = [[a for a in range(SIZE) if b in successors[a]] for b in range(SIZE)]
    tree = DominatorTree(0, successors, predecessors)
    reached = closure([0], successors)
    for upper in reached - {0}:
        cut_off = reached - closure([0], successors, {upper}) | {upper}
        assert {lower for lower in reached if tree.dominates(upper, lower)} == cut_off


def lines_run_for_dominators(cases):
    """Of two chains of tests that both branch to each of some cases."""
    chain = [[2 * cases + 1 + it % cases, it + 1] for it in range(2 * cases)]
    successors = chain + [[]] * (cases + 1)
    lines, earlier = [], sys.gettrace()

    def trace(*_):
        lines.append(None)
        return trace

    sys.settrace(trace)
    try:
        DominatorTree(0, successors, reverse(successors))
    finally:
        sys.settrace(earlier)
    return len(lines)


def test_the_cost_of_dominators_grows_with_the_graph():
    assert lines_run_for_dominators(800) < 5 * lines_run_for_dominators(200)


@quick
@given(bodies)
def test_a_block_is_controlled_by_the_branches_that_can_avoid_it(lines):
    flow = function_of(lines).once(ControlFlow)
    if closure([flow.exit], flow.predecessors) != set(range(flow.exit + 1)):
        return
    direct = []
    for block in range(flow.exit + 1):
        can_avoid = closure([flow.exit], flow.predecessors, {block}) - {block}
        direct.append(
            [
                branch
                for branch, sides in enumerate(flow.successors)
                if (branch in can_avoid or branch == block) and not can_avoid.issuperset(sides)
            ]
        )
    for block in range(flow.exit):
        expected = closure(direct[block], direct)
        assert set(map(flow.block_of, flow.deciders([block]))) == expected


@quick
@given(bodies)
def test_a_loop_holds_what_reaches_its_back_edge(lines):
    function = function_of(lines)
    flow, loops = function.once(ControlFlow), function.once(Loops)
    for header in flow.dominators.order:
        latches = {it for it in flow.predecessors[header] if flow.dominators.dominates(header, it)}
        if latches:
            expected = closure(latches - {header}, flow.predecessors, {header}) & set(
                flow.dominators.order
            )
            assert set(loops.blocks(header)) == expected
            assert {it for it in flow.dominators.order if loops.contains(header, it)} == expected
            exits = [it for it in expected for way in flow.successors[it] if way not in expected]
            own = [it for it in exits if loops.innermost[it] == header and len(exits) == 1]
            assert [it for it, _ in loops.only_exits() if loops.innermost[it] == header] == own


def writes_by_search(function, index):
    flow, listing = function.once(ControlFlow), function.listing
    found, seen, pending = set(), set(), [(flow.block_of(index), index)]
    while pending:
        block, end = pending.pop()
        writers = [it for it in flow.indices(block) if it < end and "%r5" in listing.writes(it)]
        if writers or block == 0:
            found.add(writers[-1] if writers else None)
        sources = (
            set() if writers else set(flow.predecessors[block]) & set(flow.dominators.order) - seen
        )
        seen |= sources
        pending += [(source, len(listing.shapes)) for source in sources]
    return found


def writes_by_history(history, index):
    seen, pending = set(), [history.before(index)]
    while pending:
        definition = pending.pop()
        if isinstance(definition, Merge) and definition not in seen:
            pending += history.sources(definition)
        seen.add(definition)
    return {it for it in seen if not isinstance(it, Merge)}


@quick
@given(bodies)
def test_a_read_sees_the_writes_that_reach_it(lines):
    function = function_of(lines)
    flow, definitions = function.once(ControlFlow), function.once(Definitions)
    history = History(function, definitions.writers.get("%r5", []))
    for block in flow.dominators.order:
        for index in flow.indices(block):
            assert writes_by_history(history, index) == writes_by_search(function, index)
            if "%r5" in function.listing.reads(index):
                pruned = definitions.history("%r5")
                assert writes_by_history(pruned, index) == writes_by_search(function, index)
