; The parts of one asm statement.

(gnu_asm_expression) @statement

; A name among the literals of the template.
(gnu_asm_expression
  assembly_code: (concatenated_string (identifier) @macro))

(gnu_asm_output_operand) @output

(gnu_asm_input_operand) @input

(gnu_asm_clobber_list
  register: (_) @clobber)
