# Written by `omghc team workflow`, and started by `omghc team N:role … --engine actions`.
#
# A job's token is the same in all its steps, and Copilot logs in with it. So the jobs that run an agent or
# the project's code can only read, and hand their commits as artifacts to publish jobs, which run neither.
# Add the project's toolchain to the wave and gather jobs, or install it with the setting team.setup.
name: omghc team
run-name: omghc team ${{ inputs.team }}

on:
  workflow_dispatch:
    inputs:
      team:
        description: The team's name
        required: true
        type: string

permissions: {}

concurrency: omghc-team-${{ inputs.team }}

env:
  OMGHC_JOB_TEAM: ${{ inputs.team }}
  OMGHC_SOURCE: ${{ vars.OMGHC_SOURCE }}
  # How a job installs omghc and Copilot CLI, unless its runner has them.
  INSTALL_OMGHC: |-
    {{install}}
  INSTALL_COPILOT: npm install --global @github/copilot

jobs:
  start:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    outputs:
      go: ${{ steps.next.outputs.go }}
      tasks: ${{ steps.next.outputs.tasks }}
      parallel: ${{ steps.next.outputs.parallel }}
    steps:
      {{checkout}}
      - id: next
        run: omghc team job start
        env:
          GH_TOKEN: ${{ github.token }}
