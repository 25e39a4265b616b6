# identify has no tag for PTX, so `files` picks by suffix. pre-commit names each file, so
# --force-exclude keeps the `exclude` setting in force. The tools use every core themselves.

- id: ptxlint
  name: ptxlint
  description: Check PTX files, and the inline asm in CUDA, C++, Python, Rust, Julia and LLVM IR.
  entry: ptxlint --force-exclude
  language: python
  files: &linted '(?i)\.(ptx|cu|cuh|c|cc|cpp|cxx|h|hh|hpp|hxx|inc|inl|ipp|impl|cl|py|rs|jl|ll)$'
  require_serial: true

- id: ptxlint-fix
  name: ptxlint --fix
  description: Apply the fixes that have a single right answer, and report the rest.
  entry: ptxlint --force-exclude --fix
  language: python
  files: *linted
  require_serial: true

- id: ptxfmt
  name: ptxfmt
  description: Format PTX files.
  entry: ptxfmt --force-exclude
  language: python
  files: &formatted '(?i)\.ptx$'
  require_serial: true

- id: ptxfmt-check
  name: ptxfmt --check
  description: Fail if a PTX file is not formatted, and change nothing.
  entry: ptxfmt --force-exclude --check
  language: python
  files: *formatted
  require_serial: true
