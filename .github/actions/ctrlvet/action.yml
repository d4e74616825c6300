name: ctrlvet
description: Find bugs in Kubernetes controllers. Set up Go first.

inputs:
  working-directory:
    description: Where to run. Every module at or below it is checked.
    default: .
  packages:
    description: Package patterns, separated by spaces, to check only those.
    default: ""
  baseline:
    description: A baseline file, relative to working-directory. Only findings that it lacks fail the step.
    default: ""
  args:
    description: More flags for ctrlvet, separated by spaces. Quotes work as in a shell.
    default: ""
  sarif-file:
    description: Also write SARIF to this file, relative to working-directory. There is none if nothing could be checked.
    default: ""

runs:
  using: composite
  steps:
    # Inputs travel in the environment, so that none is ever read as shell code.
    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PACKAGES: ${{ inputs.packages }}
        BASELINE: ${{ inputs.baseline }}
        ARGS: ${{ inputs.args }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: bash "$GITHUB_ACTION_PATH/run.sh"
