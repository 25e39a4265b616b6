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
    samples.Samples          whether some input really makes a condition differ between threads
    loops.Loops              the values that a counted loop goes through
    unwritten.Unwritten      the reads that some path reaches before any write
    trials.Trials            runs on sample inputs, which show that such a path can be taken
    guesses.Guesses          the conditions that such a run may get wrong together

For the protocols and for races:

    events.Events            the instructions that `rules/protocols.toml` names
    nests.Nests              the loops around a block
    sources.Sources          the variables, inputs and loops that a value is made from
    decisions.Decisions      the conditions under which an instruction runs
    flags.relayed_source     what a condition is made from, through a flag in shared memory
    pending.Search           the uses that an operation reaches before it is complete
    rounds.Round             each thread's values in the first two rounds of a loop
    regions.Regions          the bytes of shared memory that an event uses
    footprints.Footprint     those bytes for each thread
    columns.columns_of       the columns of tensor memory that an event uses
"""
