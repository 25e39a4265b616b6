; The parts of one asm statement. Its template is read literal by literal, for exact positions.

(gnu_asm_expression
  assembly_code: (string_literal)) @statement

(gnu_asm_output_operand) @output

(gnu_asm_input_operand) @input

(gnu_asm_clobber_list
  register: (_) @clobber)
