name: Stand-in for actions/download-artifact
description: Copies folders from $ARTIFACTS into one, for act without a network.
inputs:
  pattern: { description: The artifacts }
  path: { description: The folder }
  merge-multiple: { description: Unused }
runs:
  using: composite
  steps:
    - shell: sh
      env:
        PATTERN: ${{ inputs.pattern }}
        FOLDER: ${{ inputs.path }}
      run: |
        mkdir -p "$FOLDER"
        for file in "${ARTIFACTS:?}"/$PATTERN/*; do
          [ ! -e "$file" ] || cp "$file" "$FOLDER"
        done
