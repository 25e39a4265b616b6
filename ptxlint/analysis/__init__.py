"""What can be known of a function without running it. Nothing here reports a finding.

Ask for an analysis with `function.once(Analysis)`. Each works on demand, and refers to an
instruction by its index in the function. From the cheapest:

    listing.Listing          the instructions as columns, and those of chosen shapes
    control.ControlFlow      blocks, dominators and control dependence
    definitions.Definitions  who writes and reads a register, and which write a read sees
    values.Values            the graph of what is computed from what
    numbers.Numbers          constants, ranges, alignment, and what a pointer points into
    accesses.Accesses        each address operand, with its `Number`
    threads.Threads          a value for each thread of a block
    divergence.Divergence    which threads run an instruction, and where the others went
    loops.Loops              the values that a counted loop goes through
    unwritten.Unwritten      the reads that some path reaches before any write
    trials.Trials            runs on sample inputs, which show that such a path can be taken
"""
