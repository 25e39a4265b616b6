; extends

; Each stretch between escapes is parsed by itself, so a `//` in one ends with it.
(gnu_asm_expression
  assembly_code: [
    (string_literal (string_content) @injection.content)
    (raw_string_literal (raw_string_content) @injection.content)
    (concatenated_string
      [
        (string_literal (string_content) @injection.content)
        (raw_string_literal (raw_string_content) @injection.content)
      ])
  ]
  (#set! injection.language "ptx"))
