; The variables of one function.

(declaration
  declarator: (_) @declarator)

(parameter_declaration
  declarator: (_) @declarator)

(optional_parameter_declaration
  declarator: (_) @declarator)

(for_range_loop
  declarator: (_) @declarator)

; These may no longer hold their initial values.
(assignment_expression
  left: (identifier) @assigned)

(gnu_asm_output_operand
  value: (identifier) @assigned)
