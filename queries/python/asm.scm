; rules/asm.toml names the calls that take PTX.
(call
  function: [
    (identifier) @callee
    (attribute attribute: (identifier) @callee)
  ])

(comment) @comment
