package plantest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/testplan/testplan/internal/testkit/testenv"
)

// ProseWraps are the values of Prettier's one option for Markdown.
var ProseWraps = []string{"preserve", "always", "never"}

// Prettier formats plans in one run of the real formatter.
func Prettier(t *testing.T, proseWrap string, plans ...string) []string {
	t.Helper()
	node, program := testenv.Program(t, "node"), filepath.Join(testenv.NPMPackage(t, "prettier"), "bin", "prettier.cjs")
	dir := t.TempDir()
	file := func(i int) string { return filepath.Join(dir, strconv.Itoa(i)+".md") }
	for i, text := range plans {
		if err := os.WriteFile(file(i), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), node, program, "--no-config", "--prose-wrap", proseWrap, "--write", ".")
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("prettier: %v\n%s", err, out)
	}
	formatted := make([]string, len(plans))
	for i := range plans {
		text, err := os.ReadFile(file(i))
		if err != nil {
			t.Fatal(err)
		}
		formatted[i] = string(text)
	}
	return formatted
}
