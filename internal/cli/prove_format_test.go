package cli

import (
	"testing"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/internal/testkit/testenv"
)

func TestFormatFollowsTheRepository(t *testing.T) {
	testenv.Program(t, "rustfmt")
	repo := gittest.New(t)
	commit := repo.Commit("Start", gittest.Files{"log/rustfmt.toml": "tab_spaces = 2\n"})
	tree, err := source.Open(t.Context(), repo.Open(), commit)
	if err != nil {
		t.Fatal(err)
	}
	defer tree.Close()
	for _, c := range []struct{ file, code, want string }{
		{"log/tests/a.rs", "fn a(){b();}", "fn a() {\n  b();\n}\n"},
		{"tests/a.rs", "fn a(){b();}", "fn a() {\n    b();\n}\n"},
		{"tests/a.rs", "fn a({", "fn a({"},
		{"tests/test_a.py", "x='no formatter is chosen'", "x='no formatter is chosen'"},
	} {
		if got := formatAs(tree)(t.Context(), c.file, c.code); got != c.want {
			t.Errorf("%s: got %q, want %q", c.file, got, c.want)
		}
	}
}
