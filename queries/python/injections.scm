; extends

; Triton's inline asm, as the first argument or by its keyword.
(call
  function: [
    (identifier) @_callee
    (attribute attribute: (identifier) @_callee)
  ]
  arguments: (argument_list
    .
    [
      (string (string_content) @injection.content)
      (concatenated_string (string (string_content) @injection.content))
    ])
  (#eq? @_callee "inline_asm_elementwise")
  (#set! injection.language "ptx"))

(call
  function: [
    (identifier) @_callee
    (attribute attribute: (identifier) @_callee)
  ]
  arguments: (argument_list
    (keyword_argument
      name: (identifier) @_keyword
      value: [
        (string (string_content) @injection.content)
        (concatenated_string (string (string_content) @injection.content))
      ]))
  (#eq? @_callee "inline_asm_elementwise")
  (#eq? @_keyword "asm")
  (#set! injection.language "ptx"))
