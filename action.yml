name: kerf
description: >-
  Fuzzes tensor kernels with kerf, carries the history from run to run, and fails only on a new or
  regressed finding. It needs Debian 12, so give the job `container: debian:12`.

inputs:
  mode:
    description: >-
      nightly (the whole night in one job), shard (one part of it), merge (after all shards), or
      pull-request (a short run that leaves the history alone).
    default: nightly
  shard:
    description: For mode shard, which one, as I/N.
    default: ""
  config:
    description: The config file. By default kerf.ini, if it is there.
    default: ""
  time:
    description: The budget, as 90s, 10m or 2h. By default the config file's.
    default: ""
  build:
    description: A command that builds your kernels. It runs once kerf is on the PATH.
    default: ""
  make-targets:
    description: What to build of kerf. Add `lanes` for tsan, m32 and arm64.
    default: all
  name:
    description: Keeps the caches and artifacts of several uses in one repository apart.
    default: kerf

outputs:
  reports:
    description: The folder with report.html, report.md, report.json, report.sarif and junit.xml.
    value: ${{ steps.run.outputs.reports }}

runs:
  using: composite
  steps:
    - name: Build kerf
      shell: bash
      env:
        TARGETS: ${{ inputs.mode == 'merge' && 'build/bin/kerf' || inputs.make-targets }}
      run: |
        "$GITHUB_ACTION_PATH/scripts/install-packages" make
        read -ra targets <<<"$TARGETS"
        make -C "$GITHUB_ACTION_PATH" "${targets[@]}"
        echo "$GITHUB_ACTION_PATH/build/bin" >>"$GITHUB_PATH"

    - name: Build the kernels
      if: inputs.build != '' && inputs.mode != 'merge'
      shell: bash
      env:
        BUILD_COMMAND: ${{ inputs.build }}
      run: bash -ec "$BUILD_COMMAND"

    - name: Restore the history
      uses: actions/cache/restore@v4
      with:
        path: kerf-out
        key: ${{ inputs.name }}-history-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ inputs.name }}-history-

    - name: Fetch the shards
      if: inputs.mode == 'merge'
      uses: actions/download-artifact@v4
      with:
        pattern: ${{ inputs.name }}-shard-*
        path: kerf-shards

    - name: Run kerf
      id: run
      shell: bash
      env:
        MODE: ${{ inputs.mode }}
        SHARD: ${{ inputs.shard }}
        CONFIG: ${{ inputs.config }}
        BUDGET: ${{ inputs.time }}
      run: '"$GITHUB_ACTION_PATH/scripts/github-step"'

    - name: Hand over the shard
      if: inputs.mode == 'shard'
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.name }}-shard-${{ steps.run.outputs.shard }}
        path: kerf-out
        retention-days: 3
        overwrite: true

    - name: Keep the history
      if: inputs.mode == 'nightly' || inputs.mode == 'merge'
      uses: actions/cache/save@v4
      with:
        path: kerf-out
        key: ${{ inputs.name }}-history-${{ github.run_id }}-${{ github.run_attempt }}

    - name: Publish the reports
      if: inputs.mode != 'shard'
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.name }}-reports
        path: |
          ${{ steps.run.outputs.reports }}
          ${{ steps.run.outputs.findings }}
        overwrite: true

    - name: Fail on a new finding, or on work that was not done
      shell: bash
      env:
        STATUS: ${{ steps.run.outputs.status }}
      run: exit "$STATUS"
