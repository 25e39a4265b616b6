"""Long lists of operands that name one twice."""

import re
from collections import Counter
from collections.abc import Iterator

from ptxlint.checks.rule import rule
from ptxlint.inputs.hosts.fragments.fragment import Fragment
from ptxlint.problems import Problem

_THROWAWAY = r"(?i)_?|\w*(dummy|unused|ignore|discard|junk|trash|sink|tmp|temp)\w*"
_CHANGING = r".*(\+\+|--|\(\)).*"  # It may name another variable each time.
_INDEXED = r"(.*?)(\d{1,9}|(?<=\.)[xyzw])(\W*)"
_SHORTEST_RUN = 4  # In a pair, one value twice is a broadcast.


@rule("repeated-output", "warning", "asm", suffix=".cu")
def repeated_output(fragment: Fragment) -> Iterator[Problem]:
    """One instruction writes an operand twice, or one variable is bound to two outputs.

    One of the two results is lost. In a long list this is nearly always a slip in the numbering.

    Example:
      - asm("mov.b64 {%0, %0}, %2;" : "=r"(low), "=r"(high) : "l"(x));
      + asm("mov.b64 {%0, %1}, %2;" : "=r"(low), "=r"(high) : "l"(x));
    """
    for step in fragment.steps:
        for number in [it for it, times in Counter(step.writes).items() if times > 1]:
            unwritten = [it for it in fragment.outputs if it not in fragment.written]
            advice = unwritten and f"the output {fragment.label(unwritten[0])} is never written"
            yield Problem(
                fragment.use_spans(step.instruction, number)[1],
                f"`{step.instruction.match.name}` writes {fragment.label(number)} twice",
                advice or None,
            )
    for number in fragment.outputs:
        text = fragment.asm.operands[number].code
        first = fragment.outputs_by_value.get(text, number)
        if first != number and not re.fullmatch(f"{_THROWAWAY}|{_CHANGING}", text):
            both = f"{fragment.label(first)} and {fragment.label(number)}"
            message = f"`{text}` is bound to both {both}, so one result is lost"
            yield Problem(fragment.asm.value_span(number) or fragment.asm.keyword, message)


@rule("repeated-input", "warning", "asm", suffix=".cu")
def repeated_input(fragment: Fragment) -> Iterator[Problem]:
    """A vector or a matrix fragment repeats one element, and skips the one that belongs there.

    It is reported only if all the other elements count up by one, in the template or in the list
    of inputs, and the statement uses the missing one nowhere.

    Example:
        asm volatile("st.v4.f32 [%0], {%1, %2, %3, %4};" :: "l"(p),
      -     "f"(v[0]), "f"(v[2]), "f"(v[2]), "f"(v[3]) : "memory");
      +     "f"(v[0]), "f"(v[1]), "f"(v[2]), "f"(v[3]) : "memory");
    """
    operands, listing = fragment.asm.operands, fragment.function.listing
    for step in fragment.steps:
        if len({operands[it].code or it for it in step.reads}) == len(step.reads):
            continue
        used = {number for it in fragment.steps for number in it.reads + it.writes}
        unused, values = set(range(len(operands))) - used, {it.code for it in operands}
        for vector in (it.operand for it in step.instruction.bindings if it.role == "read"):
            numbers = [fragment.numbers.get(it.name, -1) for it in vector.items]
            if len(numbers) < _SHORTEST_RUN or -1 in numbers:
                continue
            if (slip := _slip([str(it) for it in numbers])) and int(slip[1]) in unused:
                found, wanted = fragment.label(numbers[slip[0]]), fragment.label(int(slip[1]))
                span = fragment.place(listing.span(step.instruction.index, vector))
                yield Problem(span, f"this list has {found} twice, and skips {wanted}")
            elif (slip := _slip([operands[it].code for it in numbers])) and slip[1] not in values:
                number = numbers[slip[0]]
                message = f"this list has `{operands[number].code}` twice, and skips `{slip[1]}`"
                yield Problem(fragment.asm.value_span(number) or fragment.asm.keyword, message)


def _slip(items: list[str]) -> tuple[int, str] | None:
    """The one item that repeats another and breaks a run, and what the run would have there."""
    found = [it for item in items if (it := re.fullmatch(_INDEXED, item))]
    if len(found) < len(items) or len({(it[1], it[3]) for it in found}) > 1:
        return None
    indices = [int(it[2]) if it[2].isdigit() else "xyzw".index(it[2]) for it in found]
    base = Counter(index - n for n, index in enumerate(indices)).most_common(1)[0][0]
    odd = [n for n, index in enumerate(indices) if index - n != base]
    if len(odd) != 1 or items.count(items[odd[0]]) != 2 or base + odd[0] < 0:
        return None
    first, index = found[0], base + odd[0]
    return odd[0], f"{first[1]}{index if first[2].isdigit() else 'xyzw'[index % 4]}{first[3]}"
