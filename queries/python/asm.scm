; Calls that may take PTX. rules/asm.toml names those that do.
(call
  function: [
    (identifier) @callee
    (attribute attribute: (identifier) @callee)
  ]
  (#match? @callee "[Aa]sm|ptx"))

(comment) @comment
