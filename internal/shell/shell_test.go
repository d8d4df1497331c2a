package shell_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/shell"
	"github.com/testplan/testplan/internal/testkit/testenv"
)

func TestAShellReadsBackEachWord(t *testing.T) {
	args := []string{"docs/a-1.md", "", "it's $(echo x).md", "a b", "*", "~", "a\n", `\"`, "`echo x`", "#", "é"}
	out, err := exec.CommandContext(t.Context(), testenv.Program(t, "sh"), "-c", "printf '%s|' "+shell.Words(args...)).Output()
	if want := strings.Join(args, "|") + "|"; string(out) != want || err != nil {
		t.Errorf("got %q and %v, want %q", out, err, want)
	}
}

func TestAPlainWordHasNoQuotes(t *testing.T) {
	if got, want := shell.Words("git", "https://example.com/a.git", "a b"), "git https://example.com/a.git 'a b'"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
