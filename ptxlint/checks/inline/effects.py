"""What a template does that its operands do not show."""

import re
from collections.abc import Iterator

from ptxlint.checks.rule import rule
from ptxlint.inputs.hosts.asm import TABLE
from ptxlint.inputs.hosts.cuda import CPP
from ptxlint.inputs.hosts.fragments.fragment import Fragment
from ptxlint.isa.matching.match import Match
from ptxlint.model.listing import Instruction
from ptxlint.problems import Problem, Related

# The host language has no variables in the other state spaces, or cannot change them.
_HOST_SPACES = ("", "global", "shared", "shared::cta", "shared::cluster", "local")
_LOOKAHEAD = 400  # Characters.


def _accesses(match: Match, *roles: str) -> bool:
    return any(
        it.is_address and it.role in roles and it.space in _HOST_SPACES for it in match.bindings
    )


def _counter(fragment: Fragment, instruction: Instruction) -> str | None:
    starts = tuple(TABLE["counters"])
    names = [it.operand.name for it in instruction.bindings]
    return next(
        (it for it in names if it.startswith(starts) and fragment.file.session.isa.special(it)),
        None,
    )


def _hidden_effect(fragment: Fragment, instruction: Instruction) -> str | None:
    match = instruction.match
    if counter := _counter(fragment, instruction):
        return f"`{counter}` changes from one read to the next"
    if _accesses(match, "update") and "ordering" not in match.effects:
        return f"`{match.name}` changes memory"
    if fragment.asm.is_cpp and fragment.asm.may_write_memory:
        return None
    if match.name in TABLE["loads"] and not match.written.isdisjoint(TABLE["polling"]):
        return f"`{match.name}` reads memory that other threads change"
    if _accesses(match, "write", "update"):
        return f"`{match.name}` writes memory"
    if not match.effects.isdisjoint(("side-effect", "barrier", "ordering", "async")):
        return f"`{match.name}` does more than compute its result"
    if "varying" in match.effects and all(it.role == "write" for it in match.bindings):
        return f"the result of `{match.name}` depends on where it runs"
    return None


@rule("missing-volatile", "warning", "asm", suffix=".cu")
def missing_volatile(fragment: Fragment) -> Iterator[Problem]:
    """A statement is not a pure function of its inputs, and is not `volatile`.

    The compiler may then merge two copies, hoist it out of a loop, or delete it when its result is
    unused. A statement with no outputs is volatile anyway. nvcc keeps one that clobbers `"memory"`,
    so there only clocks and atomics are reported. In Triton the fault is
    `is_pure=True`; in Rust, `options(pure)`; with LLVM and MLIR, the lack of a flag for side
    effects, such as `has_side_effects=True`.

    Example:
      - asm("mov.u64 %0, %%globaltimer;" : "=l"(now));
      + asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    """
    asm = fragment.asm
    for instruction in () if asm.is_volatile else fragment.instructions:
        if effect := _hidden_effect(fragment, instruction):
            yield Problem(
                fragment.mnemonic_span(instruction),
                f"{effect}, but the statement {fragment.dialect['pure']}, "
                "so it may be merged, moved or deleted",
                asm.volatile_advice,
                asm.volatile_fix,
            )
            return


def _hidden_access(fragment: Fragment, instruction: Instruction) -> str | None:
    asm, match = fragment.asm, instruction.match
    if instruction.mnemonic.startswith(tuple(TABLE["private"])):
        return None
    if _accesses(match, "write", "update") and "async" not in match.effects:
        return None if asm.may_write_memory else "writes memory"
    if asm.may_read_memory:
        return None
    is_wait = instruction.mnemonic.startswith(tuple(TABLE["waits"]))
    if is_wait and asm.is_cpp and not _is_beside_access(fragment):
        return None
    is_ordering = "ordering" in match.effects and "relaxed" not in match.written
    if "acquire" in match.written or (is_ordering and "async" not in match.effects):
        return "orders memory accesses"
    return "reads memory" if asm.dialect == "rust" and _accesses(match, "read") else None


def _is_beside_access(fragment: Fragment) -> bool:
    """Whether the template writes memory, or the next C++ statement indexes or dereferences."""
    if any(_accesses(it.match, "write") for it in fragment.instructions):
        return True
    end = fragment.asm.span.end
    following, _ = CPP.uncommented(fragment.file.source.text[end : end + _LOOKAHEAD])
    return bool(re.match(r'\s*;[^;{}"#]*?(\w\[|=\s*\*)', following))


@rule("missing-memory-clobber", "warning", "asm", suffix=".cu")
def missing_memory_clobber(fragment: Fragment) -> Iterator[Problem]:
    """A statement writes or orders memory, and does not clobber `"memory"`.

    `volatile` orders it only among other volatile statements. The compiler may still reuse a value
    that it loaded earlier, or move a plain load or store across the statement. In Rust the fault
    is the option `nomem` or `readonly`.

    A wait for an `mbarrier` or for an earlier grid is there to keep later loads after it, so it
    needs the clobber too. A wait for the thread's own copies mostly goes on to a barrier or to more
    asm; in C++ it is reported only if the next statement accesses memory.

    Example:
      - asm volatile("st.global.cg.u32 [%0], %1;" :: "l"(p), "r"(x));
      + asm volatile("st.global.cg.u32 [%0], %1;" :: "l"(p), "r"(x) : "memory");
    """
    asm = fragment.asm
    for instruction in () if asm.may_write_memory else fragment.instructions:
        if access := _hidden_access(fragment, instruction):
            if asm.dialect == "rust":
                option = "readonly" if asm.may_read_memory else "nomem"
                fault, advice = f"has the option `{option}`", f"drop `{option}`"
            else:
                fault, advice = 'does not clobber `"memory"`', 'list `"memory"` after a third colon'
            message = f"`{instruction.match.name}` {access}, but the statement {fault}"
            yield Problem(fragment.mnemonic_span(instruction), message, advice, asm.memory_fix)
            return


@rule("split-carry-chain", "warning", "asm", suffix=".cu")
def split_carry_chain(fragment: Fragment) -> Iterator[Problem]:
    """An instruction takes a carry that another asm statement sets.

    The compiler knows nothing of the carry flag. It may reorder the statements, or delete the first
    if its own result is unused. A chain whose statements are all `volatile` keeps its order, and is
    not reported.

    Example:
      - asm("add.cc.u32 %0, %0, 1;" : "+r"(low));
      - asm("addc.u32 %0, %0, 0;" : "+r"(high));
      + asm("add.cc.u32 %0, %0, 1; addc.u32 %1, %1, 0;" : "+r"(low), "+r"(high));
    """
    links = _with_effects(fragment, "carry-in", "carry-out")
    if not links or "carry-in" not in links[0].match.effects:
        return
    previous = fragment.previous
    setters = _with_effects(previous, "carry-out") if previous else []
    if fragment.asm.is_volatile and not (previous and setters and not previous.asm.is_volatile):
        return
    source = previous.mnemonic_span(setters[-1]) if previous and setters else None
    yield Problem(
        fragment.mnemonic_span(links[0]),
        f"`{links[0].match.name}` takes a carry from outside its statement, "
        "which the compiler does not know of",
        "put the whole chain into one statement",
        related=(Related(source, "this may be moved or deleted"),) if source else (),
    )


def _with_effects(fragment: Fragment, *effects: str) -> list[Instruction]:
    return [it for it in fragment.instructions if not it.match.effects.isdisjoint(effects)]
