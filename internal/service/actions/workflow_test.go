package actions

import (
	"fmt"
	"strings"
	"testing"

	"github.com/testplan/testplan/deploy"
)

func TestCheckWorkflow(t *testing.T) {
	const (
		safe      = "<nil>"
		runsOn    = "    runs-on: ubuntu-latest\n"
		toolchain = "      # ---- End of your toolchain. ----\n"
	)
	inJob := func(text string) [2]string { return [2]string{runsOn, runsOn + "    " + text + "\n"} }
	step := func(text string) [2]string { return [2]string{toolchain, "      - " + text + "\n"} }
	for edit, want := range map[[2]string]string{
		{"", ""}: safe,
		inJob("services: {db: {image: postgres}}"):            safe,
		inJob("permissions: {}"):                              safe,
		step("uses: actions/setup-go@v6"):                     safe,
		step("run: make secrets"):                             safe,
		{runsOn, ephemeralRunners + "\n    runs-on: [big]\n"}: safe,

		{"contents: read", "contents: write"}:                       "contents: read",
		{"permissions:\n  contents: read", ""}:                      "must set permissions",
		{"permissions:\n  contents: read", "permissions: read-all"}: "must set permissions",
		inJob("permissions: {id-token: write}"):                     "no more than",
		inJob("permissions:"):                                       "no more than",
		{"cache-mode: none", "cache-mode: read"}:                    "cache-mode",
		inJob("cache-mode: write"):                                  "cache-mode",
		inJob("environment: production"):                            `"environment"`,
		inJob("uses: acme/ci/.github/workflows/a.yml@main"):         `"uses"`,
		inJob("1: one"):                                             "not a string",
		inJob("env: {A: '${{ secrets.A }}'}"):                       "secrets",
		inJob("env: {1: '${{ toJSON(SECRETS) }}'}"):                 "secrets",
		inJob(`env: {A: "${{ '}}' && \x73ecrets['A'] }}"}`):         "secrets",
		step("{if: secrets.A, run: make}"):                          "secrets",
		step("run: echo ${{ github.event.inputs.nonce }}"):          "through env",
		step("uses: Actions/Checkout@v4"):                           "persist-credentials",
		{"ubuntu-latest", "self-hosted"}:                            "runs-on",
		{"ubuntu-latest", "[ubuntu-latest, self-hosted]"}:           "runs-on",
		{"ubuntu-latest", "${{ vars.RUNNER }}"}:                     "runs-on",
		{"timeout-minutes: 60", "timeout-minutes: 600"}:             "timeout-minutes",
		{"\non:\n", "\non:\n  push:\n"}:                             "only trigger",
		{"      work:", "      other:"}:                             "inputs",
		{"run-name: testplan", "run-name: test"}:                    "run-name",
		{"\njobs:", "\ncache-mode: write\njobs:"}:                   "already defined",
		{"\njobs:", "\n---\njobs:"}:                                 "more than one",
	} {
		if !strings.Contains(deploy.ProveWorkflow, edit[0]) {
			t.Fatalf("the workflow lacks %q", edit[0])
		}
		err := CheckWorkflow([]byte(strings.Replace(deploy.ProveWorkflow, edit[0], edit[1], 1)))
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("with %q got %v, want %s", edit[1], err, want)
		}
	}
}
