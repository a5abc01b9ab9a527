name: harsh-critic
description: Runs the tests, then refuses a branch that calls unfinished work done. Check out with fetch-depth 0.
branding:
  icon: shield
  color: red

inputs:
  test-command:
    description: What runs the tests, written as for a `run:` step. The default is what the project's config names.
    default: ""
  run-tests:
    description: Set to false if an earlier step has run `harsh-critic qa`, or the evidence check is off.
    default: "true"
  prove:
    description: Set to true to find out whether the tests notice the change. It takes about five more test runs.
    default: "false"
  base:
    description: The revision to judge against. The default is found from the event.
    default: ""
  fail-on:
    description: The lowest tier that fails the job (extreme, high or medium). The default is the config's.
    default: ""
  no-new-waivers:
    description: Set to true to refuse waivers that the branch adds.
    default: "false"

runs:
  using: composite
  steps:
    - name: Identify the source
      id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find Cargo.* build mcp src rules hooks -type f -exec cat {} + | git hash-object --stdin)
        echo "digest=$digest" >>"$GITHUB_OUTPUT"
    - name: Reuse an earlier installation
      id: cache
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/harsh-critic
        key: harsh-critic-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - name: Install the release, or else build
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        REPOSITORY: ${{ github.action_repository }}
        TAG: ${{ github.action_ref }}
        CARGO_TARGET_DIR: ${{ runner.temp }}/harsh-critic-build
      run: |
        "$GITHUB_ACTION_PATH/install.sh" --prefix "$RUNNER_TEMP/harsh-critic" \
          ${REPOSITORY:+--release "$GITHUB_SERVER_URL/$REPOSITORY/releases/download/$TAG"}
    - name: Put it on PATH
      shell: bash
      run: echo "$RUNNER_TEMP/harsh-critic/bin" >>"$GITHUB_PATH"
    - name: Run the tests
      if: inputs.run-tests == 'true'
      shell: bash
      env:
        TEST_COMMAND: ${{ inputs.test-command }}
      # A failed run is recorded, and the gate reports it beside everything else.
      run: harsh-critic qa ${TEST_COMMAND:+--bash -- "$TEST_COMMAND"} || echo "HARSH_CRITIC_QA_STATUS=$?" >>"$GITHUB_ENV"
    - name: Judge the branch
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
        NO_NEW_WAIVERS: ${{ inputs.no-new-waivers == 'true' && 'yes' || '' }}
        PROVE: ${{ inputs.prove }}
        TEST_COMMAND: ${{ inputs.test-command }}
      run: |
        status=${HARSH_CRITIC_QA_STATUS:-0}
        # Its result is stored, and the gate reports it beside everything else.
        if [ "$PROVE" = true ]; then
          harsh-critic prove ${BASE:+--base "$BASE"} ${FAIL_ON:+--fail-on "$FAIL_ON"} ${TEST_COMMAND:+--bash -- "$TEST_COMMAND"} || status=$?
        fi
        harsh-critic before_commit --format github ${BASE:+--base "$BASE"} ${FAIL_ON:+--fail-on "$FAIL_ON"} ${NO_NEW_WAIVERS:+--no-new-waivers}
        exit "$status"
