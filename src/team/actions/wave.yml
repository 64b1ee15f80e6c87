wave-{{wave}}:
    needs: {{before}}
    if: ${{ !cancelled() && needs.{{before}}.outputs.go == 'true' && needs.{{before}}.outputs.tasks != '[]' }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      copilot-requests: write
    strategy:
      fail-fast: false
      max-parallel: ${{ fromJSON(needs.{{before}}.outputs.parallel || '1') }}
      matrix:
        task: ${{ fromJSON(needs.{{before}}.outputs.tasks || '[]') }}
    steps:
      {{checkout}}
      - name: Install Copilot CLI
        run: command -v copilot || sh -ec "$INSTALL_COPILOT"
      - run: omghc team job work --parcels "$RUNNER_TEMP/omghc-out"
        env:
          GH_TOKEN: ${{ github.token }}
          OMGHC_JOB_TASK: ${{ matrix.task }}
          OMGHC_JOB_WAVE: ${{ needs.{{before}}.outputs.tasks }}
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: omghc-{{wave}}-task-${{ matrix.task }}
          path: ${{ runner.temp }}/omghc-out
          if-no-files-found: ignore
          overwrite: true

  gather-{{wave}}:
    needs: [{{before}}, wave-{{wave}}]
    if: ${{ !cancelled() && needs.{{before}}.outputs.go == 'true' }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      copilot-requests: write
    steps:
      {{checkout}}
      - name: Install Copilot CLI
        run: command -v copilot || sh -ec "$INSTALL_COPILOT"
      - uses: actions/download-artifact@v8
        with:
          pattern: omghc-{{wave}}-task-*
          path: ${{ runner.temp }}/omghc-in
          merge-multiple: true
      - run: omghc team job gather --from "$RUNNER_TEMP/omghc-in" --parcels "$RUNNER_TEMP/omghc-out"
        env:
          GH_TOKEN: ${{ github.token }}
          OMGHC_JOB_WAVE: ${{ needs.{{before}}.outputs.tasks }}
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: omghc-{{wave}}-state
          path: ${{ runner.temp }}/omghc-out
          if-no-files-found: ignore
          overwrite: true

  publish-{{wave}}:
    needs: [{{before}}, gather-{{wave}}]
    # After a cancel too, so that finished tasks are kept.
    if: ${{ always() && needs.{{before}}.outputs.go == 'true' }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    outputs:
      go: ${{ steps.next.outputs.go }}
      tasks: ${{ steps.next.outputs.tasks }}
      parallel: ${{ steps.next.outputs.parallel }}
    steps:
      {{checkout}}
      - uses: actions/download-artifact@v8
        with:
          pattern: omghc-{{wave}}-*
          path: ${{ runner.temp }}/omghc-in
          merge-multiple: true
      - id: next
        run: omghc team job publish --from "$RUNNER_TEMP/omghc-in"{{last}}
        env:
          GH_TOKEN: ${{ github.token }}
