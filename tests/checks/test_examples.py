"""Each rule's bad example shows that rule, and its good one does not."""

import pytest

from ptxlint import Settings, lint_string
from ptxlint.checks.examples import example_file, examples
from ptxlint.checks.registry import Registry

RULES = Registry().all()
each_rule = pytest.mark.parametrize("rule", RULES.values(), ids=RULES)


def findings(rule, example):
    settings = Settings(extend_select=[rule.name], **rule.options)
    return lint_string(example_file(rule, example), f"example{rule.suffix}", settings)


@each_rule
def test_the_bad_example_gives_the_rule(rule):
    assert rule.name in {finding.rule for finding in findings(rule, examples(rule)[0])}


@each_rule
def test_the_good_example_gives_neither_the_rule_nor_an_error(rule):
    found = findings(rule, examples(rule)[1])
    assert [str(it) for it in found if it.rule == rule.name or it.severity == "error"] == []
