name: ptxlint
description: Check NVIDIA PTX and inline asm, and annotate the pull request.
branding:
  icon: check-circle
  color: green

inputs:
  paths:
    description: The files and folders to check, separated by white space.
    default: .
  args:
    description: More options for ptxlint, separated by white space.
    default: ""
  check-format:
    description: Whether to run `ptxfmt --check` too.
    default: "false"
  python-version:
    description: The Python that runs the tools, 3.11 or later.
    default: "3.13"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    # Inputs reach the shell through the environment, so they are never run as code.
    - name: Install ptxlint
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # In a container, Python is not where it was built to look for its libpython.
        libraries="$(dirname "$PYTHON")/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        export LD_LIBRARY_PATH="$libraries"
        "$PYTHON" -m venv "$RUNNER_TEMP/ptxlint"
        tools="$RUNNER_TEMP/ptxlint/bin"
        [ -d "$tools" ] || tools="$RUNNER_TEMP/ptxlint/Scripts"
        "$tools/python" -m pip install --quiet "$GITHUB_ACTION_PATH"
        echo "PTXLINT_TOOLS=$tools" >> "$GITHUB_ENV"
        echo "PTXLINT_LIBRARIES=$libraries" >> "$GITHUB_ENV"

    - name: Check
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
        CHECK_FORMAT: ${{ inputs.check-format }}
      run: |
        export LD_LIBRARY_PATH="$PTXLINT_LIBRARIES"
        # Wildcards in paths are expanded. Those in options, as in `--exclude vendor/*`, are not.
        paths=($PATHS)
        set -o noglob
        status=0
        "$PTXLINT_TOOLS/ptxlint" --output-format github $ARGS -- "${paths[@]}" || status=$?
        if [ "$CHECK_FORMAT" = true ]; then
          "$PTXLINT_TOOLS/ptxfmt" --check --output-format github -- "${paths[@]}" ||
            status=$(( $? > status ? $? : status ))
        fi
        exit "$status"
