"""Sorts the asm statements of a file into those to check, those to skip and those of others."""

from collections.abc import Sequence
from itertools import groupby

from ptxlint.inputs.hosts.fragments.fragment import Fragment, HostFile
from ptxlint.inputs.hosts.fragments.reach import Builds, Reach
from ptxlint.inputs.hosts.fragments.recognition import is_ptx, may_be_ptx
from ptxlint.inputs.hosts.templates.asm import Asm
from ptxlint.inputs.hosts.templates.mapped_text import HOLE, readable
from ptxlint.problems import SKIPPED_ASM, Problem, Span

_LONGEST_QUOTE = 60


def gap(span: Span, reason: str) -> Problem:
    return Problem(span, f"this is not checked: {reason}", rule=SKIPPED_ASM)


class Survey:
    """`statements` has the variants of each statement that is, or may be, PTX."""

    def __init__(self, file: HostFile, builds: Builds, found: Sequence[Asm]) -> None:
        self._file = file
        reaches = {guard: Reach(builds, guard) for guard in {asm.guard for asm in found}}
        live = [asm for asm in found if not reaches[asm.guard].is_dead]
        ours = {asm for asm in live if is_ptx(file, asm)}
        if ours and not file.is_for_gpu:  # One statement of PTX makes the others likelier.
            file.is_for_gpu = True
            ours |= {asm for asm in live if asm not in ours and is_ptx(file, asm)}
        counted = (asm for asm in live if asm in ours or may_be_ptx(file, asm))
        self.statements = [list(group) for _, group in groupby(counted, lambda asm: asm.span)]
        self.fragments: dict[Asm, Fragment] = {}
        for variants in self.statements:
            previous = file.fragments[-1] if file.fragments else None
            alike: dict[object, Fragment] = {}  # Different picks often build the same statement.
            for asm in (it for it in variants if it in ours and not it.skipped_because):
                key = (*asm.template.parts, *asm.operands, asm.guard) if asm.picks else None
                if key not in alike:
                    alike[key] = Fragment(file, asm, reaches[asm.guard], previous)
                    file.fragments.append(alike[key])
                self.fragments[asm] = alike[key]
        reasons = [(variants[0], self._why_skipped(variants)) for variants in self.statements]
        self.gaps = [gap(asm.keyword, reason) for asm, reason in reasons if reason]
        file.is_all_known = not self.gaps and all(it.filling.is_exact for it in file.fragments)

    def _why_skipped(self, variants: list[Asm]) -> str:
        """Why a statement is not checked.

        It is checked if some variant has all its opcodes known.
        """
        fragments = [self.fragments[asm] for asm in variants if asm in self.fragments]
        if any(it.filling.lost is None for it in fragments):
            return ""
        asm = variants[0]
        text, at = asm.template, asm.template.text.find(HOLE)
        if fragments:
            text, at = fragments[0].expansion.ptx, fragments[0].filling.lost or 0
        if asm.skipped_because or not text.text.strip():  # An empty template holds no fault.
            return asm.skipped_because
        if at < 0:
            return "it is not clear that it is PTX"
        hole = readable(self._file.source.text[slice(*text.origin(Span(at, at + 1)))])
        quoted = hole if len(hole) <= _LONGEST_QUOTE else f"{hole[:_LONGEST_QUOTE]}..."
        return f"an instruction comes from `{quoted}`, whose text is not known"
