from ptxlint.problems import Problem
class Explainer:
    def __init__(self, isa): pass
    def explain(self, instruction, match, names, symbols, undeclared):
        return (Problem(instruction.mnemonic_span, "does not match", rule="operand-kind"),)
