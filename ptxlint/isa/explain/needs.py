from ptxlint.problems import Problem, Span
def explain_needs(failed, platform, place):
    return Problem(place if isinstance(place, Span) else place.span, failed[0].subject, rule="wrong-target")
