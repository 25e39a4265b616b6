; Functions are not listed as definitions: Helix cannot lift a name out of the scope that holds it.

[
  (module)
  (function)
  (prototype)
  (block)
] @local.scope

(parameter
  (declarator name: (identifier) @local.definition.variable.parameter))

(declaration
  (declarator name: (identifier) @local.definition.variable))

(label name: (identifier) @local.definition.label)

(identifier) @local.reference
