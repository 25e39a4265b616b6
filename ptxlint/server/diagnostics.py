"""Problems as diagnostics, and the actions that mend or suppress them."""

from itertools import compress

from lsprotocol import types

from ptxlint.inputs.modules import ModuleText
from ptxlint.linting.checker import SUPPRESSION_MARK, Checker, with_version_fix
from ptxlint.linting.results import Results
from ptxlint.problems import CALLED_FROM, Edit, InputError, Problem, Related, Severity, Span
from ptxlint.server.buffer import Buffer
from ptxlint.server.document import Document
from ptxlint.server.project import Profile

_SOURCE = "ptxlint"
_SEVERITIES: dict[Severity, types.DiagnosticSeverity] = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}


def diagnostics(document: Document) -> list[types.Diagnostic]:
    profile = document.profile()
    try:
        return [_diagnostic(document, profile.checker, it) for it in _shown(document, profile)]
    except InputError as error:
        start = document.buffer.range(Span(0, 0))
        message = f"this file cannot be checked: {error}"
        return [types.Diagnostic(start, message, types.DiagnosticSeverity.Error, source=_SOURCE)]


def code_actions(document: Document, params: types.CodeActionParams) -> list[types.CodeAction]:
    """Those for the problems on the lines of a range: fixes first."""
    kind, profile, buffer = types.CodeActionKind.QuickFix, document.profile(), document.buffer
    if params.context.only and kind not in params.context.only:
        return []
    start = buffer.line_start(params.range.start.line)
    end = buffer.line_span(params.range.end.line).end
    near = [it for it in _shown(document, profile) if it.span.start <= end and start <= it.span.end]
    checker, statements = profile.checker, []
    if near and checker.suffix:
        extraction = checker.hosts.extract(document.check(checker).source, checker.suffix)
        statements = [asm.span for asm in extraction.statements]
    fixes, suppressions = [], []
    for problem in near:
        about, fix = [_diagnostic(document, checker, problem)], problem.fix
        # This fix takes a reading of every body, which is too much for each edit.
        if problem.rule == "version-too-old" and not checker.suffix:
            fix = with_version_fix(problem, document.names().module).fix
        if fix:
            title, edit = fix.title[:1].upper() + fix.title[1:], document.workspace_edit(fix.edits)
            fixes.append(types.CodeAction(title, kind, about, fix.safe, edit=edit))
        title = f"Ignore `{problem.rule}` here"
        edit = document.workspace_edit([_suppression(buffer, checker.suffix, problem, statements)])
        suppressions.append(types.CodeAction(title, kind, about, False, edit=edit))
    return fixes + suppressions


def _shown(document: Document, profile: Profile) -> list[Problem]:
    if profile.is_excluded:
        return []
    checked = document.check(profile.checker)
    if profile.baseline is None:
        return checked.problems
    findings, results = checked.findings(ModuleText.named(document.path)), Results()
    results.add(document.path, findings, profile.baseline)
    return list(compress(checked.problems, map(results.is_new, findings)))


def _diagnostic(document: Document, checker: Checker, problem: Problem) -> types.Diagnostic:
    places = *problem.related, *(Related(it, CALLED_FROM) for it in problem.calls)
    related = [
        types.DiagnosticRelatedInformation(document.location(span), message)
        for span, message, _ in places
    ]
    return types.Diagnostic(
        document.buffer.range(problem.span),
        problem.message + (f"\nhelp: {problem.help}" if problem.help else ""),
        _SEVERITIES[checker.engine.rules[problem.rule].severity],
        code=problem.rule,
        source=_SOURCE,
        related_information=related or None,
    )


def _suppression(
    buffer: Buffer, suffix: str | None, problem: Problem, statements: list[Span]
) -> Edit:
    """In PTX a comment ends the line. In a host file it stands before the asm statement."""
    directive = f"{SUPPRESSION_MARK} ignore[{problem.rule}]"
    at = problem.span.start
    at = next((it.start for it in statements if it.start <= at < it.end), at)
    number = buffer.line_at(at)
    line = buffer.line_span(number)
    above = buffer.data[buffer.line_start(max(number - 1, 0)) : line.start]
    if not suffix:
        return Edit(Span(line.end, line.end), f"  // {directive}")
    if suffix != ".py" and above.rstrip().endswith(b"\\"):
        # A line of its own would end the macro.
        return Edit(Span(at, at), f"/* {directive} */ ")
    text = buffer.text_of(line)
    indent = text[: len(text) - len(text.lstrip(" \t"))]
    mark = "#" if suffix == ".py" else "//"
    ending = "\r\n" if above.endswith(b"\r\n") else "\n"
    return Edit(Span(line.start, line.start), f"{indent}{mark} {directive}{ending}")
