# Try testplan with no server: copy this to .github/workflows/testplan.yml.
# It needs only a read-only token, so it works on pull requests from forks, and it runs
# nothing from the pull request.
name: testplan

on:
  pull_request:
  merge_group:

permissions:
  contents: read

env:
  # Where your clone of testplan is hosted, and the tag or commit to build. A private clone needs
  # a token that can read it, in the secret TESTPLAN_CLONE_TOKEN, and then does not work for forks.
  TESTPLAN_REPOSITORY: your-org/testplan
  TESTPLAN_REF: main

jobs:
  plan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha || github.sha }}
          fetch-depth: 0
          persist-credentials: false
          path: change

      - id: tool
        uses: actions/checkout@v5
        with:
          repository: ${{ env.TESTPLAN_REPOSITORY }}
          ref: ${{ env.TESTPLAN_REF }}
          token: ${{ secrets.TESTPLAN_CLONE_TOKEN || github.token }}
          persist-credentials: false
          path: tool

      - name: Say why testplan could not be fetched
        if: failure() && steps.tool.outcome == 'failure'
        run: |
          echo "::error::$TESTPLAN_REPOSITORY at $TESTPLAN_REF could not be fetched." \
            "If it is private, put a token that can read it in the secret TESTPLAN_CLONE_TOKEN." \
            "Pull requests from forks get no secrets, so for them the clone must be public."

      - uses: actions/setup-go@v6
        with:
          go-version-file: tool/go.mod
          cache-dependency-path: tool/go.sum

      - run: go install ./cmd/testplan
        working-directory: tool

      - name: Draft a plan into the job summary
        working-directory: change
        env:
          BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
          DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
          # Optional. Forks get no secrets, so rules draft for them.
          TESTPLAN_MODEL: ${{ secrets.OPENAI_API_KEY && vars.TESTPLAN_MODEL || '' }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: |
          git symbolic-ref refs/remotes/origin/HEAD "refs/remotes/origin/$DEFAULT_BRANCH"
          base=$BASE
          if [ -n "$GITHUB_BASE_REF" ]; then base=refs/remotes/origin/$GITHUB_BASE_REF; fi
          echo "TESTPLAN_BASE=$base" >> "$GITHUB_ENV"
          testplan draft --base "$base" --out - > "$RUNNER_TEMP/plan.md"
          if [ -s "$RUNNER_TEMP/plan.md" ]; then
            cat "$RUNNER_TEMP/plan.md"
          else
            printf 'No test plan is needed.\n\n'
            testplan scope --base "$base" | sed 's/^/    /'
          fi >> "$GITHUB_STEP_SUMMARY"

      - name: Check the plans that this change adds or edits
        working-directory: change
        run: |
          git diff -z --name-only --diff-filter=d "$TESTPLAN_BASE...HEAD" -- 'docs/testing-plans/*.md' |
            xargs -0 --no-run-if-empty testplan check --base "$TESTPLAN_BASE" --format github
