"""The text of a template: its placeholders, comments, braces and names."""

from collections.abc import Iterator
from itertools import islice

from ptxlint.checks.rule import Rule, rule
from ptxlint.inputs.hosts.fragments.fragment import Fragment
from ptxlint.inputs.hosts.fragments.placeholders import UNIQUE, Slip
from ptxlint.messages.suggestions import misspelt
from ptxlint.model.scopes import split_index
from ptxlint.problems import SKIPPED_ASM, Edit, Fix, Problem, Related, Span

_MOST_COMPARED = 20  # Each name is compared with all the declared ones.
_SHORTEST_COMPARED = 4  # Shorter names are all alike.

skipped_asm = Rule(
    SKIPPED_ASM,
    "note",
    """An asm statement could not be checked, or some of its instructions could not.

    The message says why: mostly, an instruction's name comes from another file or is worked out as
    the program runs. Select this rule to list such statements, or to fail on them.
    """,
    bad='asm(OPERATION ".s32 %0, %0, 3;" : "+r"(x));',
    good='#define OPERATION "add"\nasm(OPERATION ".s32 %0, %0, 3;" : "+r"(x));',
    subject="asm",
    suffix=".cu",
)


def _doubling(slip: Slip, safe: bool) -> tuple[str, Fix]:
    mark, at = slip.text[0], slip.span.start
    title = f"write `{mark}{slip.text}`"
    return title, Fix(title, (Edit(Span(at, at), mark),), safe)


@rule("placeholder-out-of-range", "error", "asm", suffix=".cu")
def placeholder_out_of_range(fragment: Fragment) -> Iterator[Problem]:
    """A template names an operand that its statement does not have.

    Operands count from 0, outputs first. A `"+"` operand counts once.

    Example:
      - asm("add.s32 %0, %2, %3;" : "=r"(sum) : "r"(a), "r"(b));
      + asm("add.s32 %0, %1, %2;" : "=r"(sum) : "r"(a), "r"(b));
    """
    count = len(fragment.asm.operands)
    slips = [it for it in fragment.expansion.slips if it.kind == "out-of-range"]
    for slip in {it.text: it for it in reversed(slips)}.values():
        has = f"the last is {fragment.label(count - 1)}" if count else "the statement has none"
        advice = "operands count from 0, outputs first"
        if slip.text.startswith("{$"):
            has, advice = "its list is too short", "each list of operands counts from 0"
        yield Problem(slip.span, f"there is no operand `{slip.text}`; {has}", advice)


@rule("invalid-placeholder", "error", "asm", suffix=".cu")
def invalid_placeholder(fragment: Fragment) -> Iterator[Problem]:
    """The compiler rejects what it takes for a placeholder.

    For nvcc, that is `%`, a letter and a digit, `%[name]`, or a lone `%` as in `7 % 4`. In a
    statement with no operands it is `%%`, which nvcc passes on as it stands. LLVM, and so the
    Python DSLs and Julia, need `$$` for `$`, and Rust `{{` for `{`.

    Example:
      - asm("{ .reg .b32 %t1; not.b32 %t1, %1; neg.s32 %0, %t1; }" : "=r"(y) : "r"(x));
      + asm("{ .reg .b32 %%t1; not.b32 %%t1, %1; neg.s32 %0, %%t1; }" : "=r"(y) : "r"(x));
    """
    for slip in fragment.expansion.slips:
        if slip.kind == "invalid":
            message = fragment.dialect["invalid"].format(slip.text)
            yield Problem(slip.span, message, *_doubling(slip, safe=False))
        elif slip.kind == "dropped":
            message = "nvcc drops a single `%` here, along with the character after it"
            yield Problem(slip.span, message, *_doubling(slip, safe=False))
        elif slip.kind == "named":
            message = f"nvcc has no named operands such as `{slip.text}`"
            yield Problem(slip.span, message, "use the operand's number")
        elif slip.kind == "doubled":
            message = f"`{slip.text}` keeps both percent signs in a statement with no operands"
            title = f"write `{slip.text[1:]}`"
            first = Span(slip.span.start, slip.span.start + 1)
            yield Problem(slip.span, message, title, Fix(title, (Edit(first, ""),), safe=False))


@rule("unescaped-percent", "note", "asm", suffix=".cu")
def unescaped_percent(fragment: Fragment) -> Iterator[Problem]:
    """A `%` that is meant for PTX is not doubled.

    nvcc lets it pass, but Clang rejects it.

    Example:
      - asm("mov.u32 %0, %laneid;" : "=r"(lane));
      + asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    """
    slips = [it for it in fragment.expansion.slips if it.kind == "unescaped"]
    if slips:
        first = slips[0]
        title, _ = _doubling(first, safe=True)
        edits = tuple(_doubling(slip, safe=True)[1].edits[0] for slip in slips)
        others = tuple(Related(slip.span, "also here") for slip in slips[1:])
        message = f"`{first.text}` has a single `%`, which Clang rejects"
        yield Problem(first.span, message, title, Fix(title, edits, safe=True), others)


@rule("comment-swallows-code", "warning", "asm", suffix=".cu")
def comment_swallows_code(fragment: Fragment) -> Iterator[Problem]:
    r"""A `//` comment in a template has no newline, so it runs on over the next string.

    Joined strings, and lines that end in a backslash, make one line of PTX.

    Example:
      - asm("abs.f32 %0, %0; // no sign"
      + asm("abs.f32 %0, %0; // no sign\n"
            "sqrt.rn.f32 %0, %0;" : "+f"(x));
    """
    template = fragment.asm.template
    for comment, seam in fragment.swallowed:
        lost = template.origin(Span(seam, comment.end))
        edit = Edit(template.origin(Span(seam, seam)), "\\n")
        yield Problem(
            template.origin(Span(comment.start, seam)),
            "this comment has no newline, so the code after it is part of the comment",
            "end it with `\\n`",
            Fix("end the comment with `\\n`", (edit,), safe=False),
            (Related(lost, "this is never assembled"),),
        )


@rule("unpaired-brace", "error", "asm", suffix=".cu")
def unpaired_brace(fragment: Fragment) -> Iterator[Problem]:
    """A template opens or closes a block, and no other template in the file does the opposite.

    Example:
      - asm volatile("{ .reg .b32 t; mov.u32 t, 0; bar.sync t;" ::: "memory");
      + asm volatile("{ .reg .b32 t; mov.u32 t, 0; bar.sync t; }" ::: "memory");
    """
    surplus = fragment.closers - fragment.openers
    if not surplus or fragment.is_garbled or not fragment.file.is_all_known or fragment.lends_names:
        return
    is_whole = bool(fragment.function.listing.shapes)  # Otherwise it only opens or closes.
    if is_whole and all(surplus * other >= 0 for other in fragment.file.surpluses):
        at = fragment.code.index("{") if surplus > 0 else fragment.code.rindex("}")
        message = "this `{` is never closed" if surplus > 0 else "this `}` closes nothing"
        yield Problem(fragment.expansion.ptx.origin(Span(at, at + 1)), message)


@rule("unscoped-name", "warning", "asm", suffix=".cu")
def unscoped_name(fragment: Fragment) -> Iterator[Problem]:
    """A template declares a register or a label outside braces.

    Once the statement is inlined twice or unrolled, ptxas rejects the second declaration. A name
    that another template in the file uses is taken to be shared on purpose.

    Example:
      - asm(".reg .b32 t; not.b32 t, %1; neg.s32 %0, t;" : "=r"(y) : "r"(x));
      + asm("{ .reg .b32 t; not.b32 t, %1; neg.s32 %0, t; }" : "=r"(y) : "r"(x));
    """
    if not fragment.instructions or fragment.is_in_block:
        return
    scope = fragment.function.body.scopes[0]
    symbols = [*scope.names.values(), *scope.ranges.values()]
    places = {it.name: it.span for it in symbols if it.facts.kind == "register"}
    places.update({label: scope.label_span(label) for label in scope.labels})
    places = {name: span for name, span in places.items() if UNIQUE not in name}
    if not places or fragment.lends_names:
        return
    name = min(places, key=places.__getitem__)
    noun = "label" if name in scope.labels else "register"
    opening, closing = ("{{", "}}") if fragment.asm.dialect == "rust" else ("{", "}")
    yield Problem(
        fragment.place(places[name]),
        f"the {noun} `{name}` is outside braces, so a second copy of this statement redeclares it",
        f"put the template between `{opening}` and `{closing}`",
        _bracing(fragment, opening, closing),
    )


def _bracing(fragment: Fragment, opening: str, closing: str) -> Fix | None:
    """An f-string would need its braces doubled, and a statement unknown to us may use the name."""
    asm = fragment.asm
    if asm.dialect in ("llvm", "cute") or not (asm.has_placeholders and fragment.file.is_all_known):
        return None
    code = fragment.code
    start = fragment.expansion.ptx.origin(Span(0, 1).shifted(len(code) - len(code.lstrip()))).start
    end = fragment.expansion.ptx.origin(Span(-1, 0).shifted(len(code.rstrip()))).end
    edits = (Edit(Span(start, start), f"{opening} "), Edit(Span(end, end), f" {closing}"))
    return Fix("add braces", edits, safe=False)


@rule("misspelt-name", "warning", "asm", suffix=".cu")
def misspelt_name(fragment: Fragment) -> Iterator[Problem]:
    """No template in the file declares a name, and it is much like one that is declared.

    Such a name is no error, because a statement in another file may declare it.

    Example:
      - asm("mov.u32 %0, %%lane_id;" : "=r"(lane));
      + asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    """
    names = fragment.foreign_names if fragment.filling.is_exact else {}
    for name, instruction in islice(names.items(), _MOST_COMPARED):
        stem = split_index(name)[0]
        if len(stem) < _SHORTEST_COMPARED or stem in fragment.file.declared_stems:
            continue
        known = [*fragment.declared_names(), *fragment.module.isa.common.specials]
        leaves = (leaf for operand in instruction.syntax.operands for leaf in operand.leaves())
        span = next((it.span for it in leaves if it.name == name), instruction.span)
        problem = misspelt(span, f"`{name}` is not declared in this file", name, known)
        if problem.fix:
            yield fragment.in_host_terms(problem._replace(fix=None))
