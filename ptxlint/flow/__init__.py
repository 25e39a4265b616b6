"""Static analyses: what holds on every path through a function. Nothing here reports a finding.

Ask for one with `function.once(Analysis)`. Each works on demand, and refers to an instruction by
its index in the function.
"""
