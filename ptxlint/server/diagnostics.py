"""Problems as diagnostics, and the actions that mend or suppress them."""

from itertools import compress

from lsprotocol import types

from ptxlint.inputs.modules import ModuleText
from ptxlint.linting.checker import SUPPRESSION_MARK, Checked
from ptxlint.linting.results import Results
from ptxlint.linting.version_fix import higher_version
from ptxlint.problems import CALLED_FROM, Edit, Fix, InputError, Problem, Related, Severity, Span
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
        return [_diagnostic(document, *it) for it in _shown(document, profile)]
    except InputError as error:
        start = document.buffer.range(Span(0, 0))
        message = f"this file cannot be checked: {error}"
        return [types.Diagnostic(start, message, types.DiagnosticSeverity.Error, source=_SOURCE)]


def code_actions(document: Document, region: types.Range) -> list[types.CodeAction]:
    """Those for the problems on the lines of a region: fixes first."""
    profile, buffer = document.profile(), document.buffer
    start, end = buffer.line_start(region.start.line), buffer.line_span(region.end.line).end
    shown = _shown(document, profile)
    fixes, suppressions = [], []
    near = [it for it in shown if it[0].span.start <= end and start <= it[0].span.end]
    statements = _asm_statements(document, profile) if near else []
    for problem, severity in near:
        diagnostic = _diagnostic(document, problem, severity)
        if fix := _fix(document, problem):
            title = fix.title[:1].upper() + fix.title[1:]
            fixes.append(_action(title, diagnostic, document.workspace_edit(fix.edits), fix.safe))
        edit = document.workspace_edit([_suppression(document, profile, problem, statements)])
        suppressions.append(_action(f"Ignore `{problem.rule}` here", diagnostic, edit, False))
    return fixes + suppressions


def _shown(document: Document, profile: Profile) -> list[tuple[Problem, Severity]]:
    if profile.is_excluded:
        return []
    checked = document.check(profile.checker)
    problems = _not_in_baseline(document.path, checked, profile)
    return [(problem, checked.rules[problem.rule].severity) for problem in problems]


def _not_in_baseline(path: str, checked: Checked, profile: Profile) -> list[Problem]:
    if profile.baseline is None:
        return checked.problems
    findings, results = checked.findings(ModuleText.named(path)), Results()
    results.add(path, findings, profile.baseline)
    return list(compress(checked.problems, map(results.is_new, findings)))


def _diagnostic(document: Document, problem: Problem, severity: Severity) -> types.Diagnostic:
    places = *problem.related, *(Related(it, CALLED_FROM) for it in problem.calls)
    related = [
        types.DiagnosticRelatedInformation(document.location(span), message)
        for span, message, _ in places
    ]
    return types.Diagnostic(
        document.buffer.range(problem.span),
        problem.message + (f"\nhelp: {problem.help}" if problem.help else ""),
        _SEVERITIES[severity],
        code=problem.rule,
        source=_SOURCE,
        related_information=related or None,
    )


def _fix(document: Document, problem: Problem) -> Fix | None:
    # This one takes a reading of every body, which is too much for each edit.
    names = document.names() if problem.rule == "version-too-old" and not problem.fix else None
    return names.module.once(higher_version) if names else problem.fix


def _action(
    title: str, diagnostic: types.Diagnostic, edit: types.WorkspaceEdit, is_preferred: bool
) -> types.CodeAction:
    kind = types.CodeActionKind.QuickFix
    return types.CodeAction(title, kind, [diagnostic], is_preferred, edit=edit)


def _asm_statements(document: Document, profile: Profile) -> list[Span]:
    checker = profile.checker
    if not checker.suffix:
        return []
    extraction = checker.hosts.extract(document.check(checker).source, checker.suffix)
    return [asm.span for asm in extraction.statements]


def _suppression(
    document: Document, profile: Profile, problem: Problem, statements: list[Span]
) -> Edit:
    """In PTX a comment ends the line. In a host file it stands before the asm statement."""
    buffer, suffix = document.buffer, profile.checker.suffix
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
