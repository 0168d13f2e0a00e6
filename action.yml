name: hdf gate
description: Fails a job on open or new security findings, writes the job summary, and leaves a SARIF file.

inputs:
  paths:
    description: The scans, as files, folders or globs, one to a line.
    required: true
  base:
    description: Earlier scans, one path to a line. With these, only new findings fail the gate.
  fail-on:
    description: The lowest severity that fails the gate. Without it, that is low.
  amendments:
    description: Waivers or VEX to apply, one file to a line.
  arguments:
    description: Further arguments for `hdf gate`, one to a line, such as `--template=threshold.yml`.
  sarif-file:
    description: Where to write the open findings. Without it, that is hdf.sarif in the runner's temporary folder.
  anchor:
    description: The file of the repository at which SARIF shows the findings that have no file.
  binary:
    description: The hdf to run. Without it, the action builds its own, which takes Rust 1.95 and some minutes.

outputs:
  pass:
    description: Whether the gate passed, as `true` or `false`.
    value: ${{ steps.gate.outputs.pass }}
  sarif-file:
    description: The path of the SARIF file. It is empty if no scan could be read.
    value: ${{ steps.gate.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - id: gate
      shell: bash
      # The inputs go by the environment, since anything that is put into `run` is read as shell.
      env:
        GATE_PATHS: ${{ inputs.paths }}
        GATE_BASE: ${{ inputs.base }}
        GATE_FAIL_ON: ${{ inputs.fail-on }}
        GATE_AMENDMENTS: ${{ inputs.amendments }}
        GATE_ARGUMENTS: ${{ inputs.arguments }}
        GATE_SARIF_FILE: ${{ inputs.sarif-file }}
        GATE_ANCHOR: ${{ inputs.anchor }}
        GATE_BINARY: ${{ inputs.binary }}
      run: bash "$GITHUB_ACTION_PATH/action/gate"
