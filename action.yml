name: harsh-critic
description: Runs the tests, then refuses a branch that calls unfinished work done. Check out with fetch-depth 0.
branding:
  icon: shield
  color: red

inputs:
  test-command:
    description: The shell command that runs the tests. The default is what the project's config names.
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
        digest=$(find Cargo.* build src rules hooks -type f -exec cat {} + | git hash-object --stdin)
        echo "digest=$digest" >>"$GITHUB_OUTPUT"
    - name: Reuse an earlier build
      id: cache
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/harsh-critic
        key: harsh-critic-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - name: Build
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: cd "$GITHUB_ACTION_PATH" && cargo install --locked --path . --root "$RUNNER_TEMP/harsh-critic" --target-dir "$RUNNER_TEMP/harsh-critic-build"
    - name: Put it on PATH
      shell: bash
      run: echo "$RUNNER_TEMP/harsh-critic/bin" >>"$GITHUB_PATH"
    - name: Run the tests
      if: inputs.run-tests == 'true'
      shell: bash
      env:
        TEST_COMMAND: ${{ inputs.test-command }}
      # A failed run is recorded, and the gate reports it beside everything else.
      run: harsh-critic qa ${TEST_COMMAND:+-- "$TEST_COMMAND"} || echo "HARSH_CRITIC_QA_STATUS=$?" >>"$GITHUB_ENV"
    - name: Find out whether the tests notice the change
      if: inputs.prove == 'true'
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        TEST_COMMAND: ${{ inputs.test-command }}
        FAIL_ON: ${{ inputs.fail-on }}
      # The result is stored, and the gate reports it beside everything else.
      run: |
        harsh-critic prove ${BASE:+--base "$BASE"} ${FAIL_ON:+--fail-on "$FAIL_ON"} ${TEST_COMMAND:+-- "$TEST_COMMAND"} ||
          echo "HARSH_CRITIC_QA_STATUS=$?" >>"$GITHUB_ENV"
    - name: Judge the branch
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
        NO_NEW_WAIVERS: ${{ inputs.no-new-waivers == 'true' && 'yes' || '' }}
      run: |
        harsh-critic before_commit --format github ${BASE:+--base "$BASE"} ${FAIL_ON:+--fail-on "$FAIL_ON"} ${NO_NEW_WAIVERS:+--no-new-waivers}
        exit "${HARSH_CRITIC_QA_STATUS:-0}"
