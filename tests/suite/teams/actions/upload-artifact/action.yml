name: Stand-in for actions/upload-artifact
description: Keeps a folder in $ARTIFACTS, for act without a network.
inputs:
  name: { description: The artifact }
  path: { description: The folder }
  if-no-files-found: { description: Unused }
  overwrite: { description: Unused }
runs:
  using: composite
  steps:
    - shell: sh
      env:
        NAME: ${{ inputs.name }}
        FOLDER: ${{ inputs.path }}
      run: |
        [ -d "$FOLDER" ] || exit 0
        rm -rf "${ARTIFACTS:?}/$NAME"
        mkdir -p "$ARTIFACTS"
        cp -R "$FOLDER" "$ARTIFACTS/$NAME"
