package simulation

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var removeSafeguards = flag.Bool("safeguards", false, "build the service without each safeguard in turn, and expect a seed to fail")

// safeguards are pieces of the product's source, and what stands there without them.
var safeguards = []struct {
	name, file, with, without string
	guarantee                 int
}{
	{"the sweep reads comments", "internal/service/survey.go", "v.readComments(ctx), ", "", 1},
	{"a failed pass is retried", "internal/service/work.go", "Unfinished: true, Failed: true,", "", 2},
	{"the comment is looked for first", "app/comments.go", "case len(found) == 0:", "case len(found) >= 0:", 2},
	{"an error fails the check", "app/internal/gate/gate.go", "case v.Reason.Passes():", "case v.Reason.Passes() || c.InternalError:", 2},
	{"a draft is merged with edits", "app/draft.go", "[]byte(v.newest.text)", "[]byte(nil)", 3},
}

func TestASeedFailsWithoutEachSafeguard(t *testing.T) {
	for _, safeguard := range safeguards {
		t.Run(safeguard.name, func(t *testing.T) {
			path, err := filepath.Abs(filepath.Join("../../..", safeguard.file))
			must(t, err)
			source, err := os.ReadFile(path)
			must(t, err)
			if n := strings.Count(string(source), safeguard.with); n != 1 {
				t.Fatalf("%s has %q %d times; name the safeguard's new place in this table", safeguard.file, safeguard.with, n)
			}
			if !*removeSafeguards {
				return
			}
			out := simulateWith(t, path, strings.Replace(string(source), safeguard.with, safeguard.without, 1))
			broken := regexp.MustCompile(fmt.Sprintf(`guarantee %d is broken.*`, safeguard.guarantee)).FindString(out)
			if broken == "" {
				t.Fatalf("no seed broke guarantee %d:\n%s", safeguard.guarantee, out)
			}
			t.Logf("%s: %s", regexp.MustCompile(`seed \d+`).FindString(out), broken)
		})
	}
}

// simulateWith runs seeds until one fails, with other source in place of one file.
func simulateWith(t *testing.T, path, source string) string {
	dir := t.TempDir()
	changed, overlay := filepath.Join(dir, "changed.go"), filepath.Join(dir, "overlay.json")
	replacements, err := json.Marshal(map[string]map[string]string{"Replace": {path: changed}})
	must(t, err)
	must(t, os.WriteFile(changed, []byte(source), 0o600))
	must(t, os.WriteFile(overlay, replacements, 0o600))
	binary := filepath.Join(dir, "simulation.test")
	if out, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-overlay", overlay, "-vet=off", "-o", binary).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for seed := 1; seed <= 200; seed++ {
		out, err := exec.CommandContext(t.Context(), binary, "-test.run", "TestSeeds", "-first", fmt.Sprint(seed), "-seeds", "1").CombinedOutput()
		if err != nil {
			return string(out)
		}
	}
	return ""
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
