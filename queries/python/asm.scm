; Triton's inline asm, under any module's name.
(call
  function: [
    (identifier) @callee
    (attribute attribute: (identifier) @callee)
  ]
  arguments: (argument_list)
  (#eq? @callee "inline_asm_elementwise")) @call

; A name that is bound only once may stand for a template.
(assignment
  left: (identifier) @bound)

(augmented_assignment
  left: (identifier) @bound)

(for_statement
  left: (identifier) @bound)

(pattern_list
  (identifier) @bound)

(parameters
  [
    (identifier) @bound
    (typed_parameter . (identifier) @bound)
    (default_parameter name: (identifier) @bound)
    (typed_default_parameter name: (identifier) @bound)
  ])

(comment) @comment
