# Lets the testplan App run a test on a pull request and on its base: copy this to
# .github/workflows/testplan-prove.yml on the default branch.
#
# The job runs a pull request's code and a test that a model wrote, so it must have nothing worth
# taking. Before each run the App reads this file, and refuses it if it names a secret or an
# environment, can write to the repository or its caches, or runs on a self-hosted runner.
name: testplan prove
run-name: testplan ${{ inputs.nonce }}

on:
  workflow_dispatch:
    inputs:
      nonce:
        description: The name by which the App knows this run
        required: true
      sides:
        description: Which of head and base to run on, as a JSON list
        required: true
      head:
        description: The pull request's commit
        required: true
      base:
        description: Its merge base
        required: true
      work:
        description: The tests and their commands, as a .tar.gz in base64
        required: true

permissions:
  contents: read

# Without this, a pull request's code could write to the default branch's caches.
cache-mode: none

jobs:
  test:
    strategy:
      matrix:
        side: ${{ fromJSON(inputs.sides) }}
    runs-on: ubuntu-latest
    timeout-minutes: 60

    # ---- YOUR SERVICES: add a `services:` block here, if the tests need any. ----

    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ inputs[matrix.side] }}
          persist-credentials: false

      # ---- YOUR TOOLCHAIN: add the steps that install it here. For example: ----
      # - uses: actions/setup-go@v6
      #   with:
      #     go-version-file: go.mod
      #     cache: false
      # ---- End of your toolchain. ----

      - name: Run the tests
        shell: bash
        env:
          SIDE: ${{ matrix.side }}
          WORK: ${{ inputs.work }}
        run: |
          mkdir "$RUNNER_TEMP/testplan"
          printf %s "$WORK" | base64 --decode | tar -xzf - -C "$RUNNER_TEMP/testplan"
          unset WORK
          exec bash "$RUNNER_TEMP/testplan/run.sh" "$SIDE"

      - uses: actions/upload-artifact@v4
        with:
          name: testplan-${{ matrix.side }}
          path: ${{ runner.temp }}/testplan/results
          if-no-files-found: error
          retention-days: 3
          overwrite: true
