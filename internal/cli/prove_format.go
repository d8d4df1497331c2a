package cli

import (
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
)

// formatter is a program that formats its standard input. In its command, FILE stands for the file's name.
type formatter struct {
	family  language.Language
	command string
	// settings names the files that configure it. All are data: one that is a program must not run outside the sandbox.
	settings []string
	// chosen matches the settings of a repository that uses it. It is nil for a language's one formatter.
	chosen *regexp.Regexp
}

var (
	anySettings = regexp.MustCompile(`\S`)
	usesRuff    = regexp.MustCompile(`\[tool\.ruff`)
)

var formatters = []formatter{
	{language.Rust, "rustfmt --edition 2021", []string{"rustfmt.toml", ".rustfmt.toml"}, nil},
	{language.Python, "black --quiet -", []string{"pyproject.toml"}, regexp.MustCompile(`\[tool\.black\]`)},
	{language.Python, "ruff format --stdin-filename FILE", []string{"ruff.toml", ".ruff.toml"}, anySettings},
	{language.Python, "ruff format --stdin-filename FILE", []string{"pyproject.toml"}, usesRuff},
	{
		language.TypeScript.Family(), "prettier --stdin-filepath FILE",
		[]string{".prettierrc", ".prettierrc.json", ".prettierrc.yaml", ".prettierrc.yml"}, anySettings,
	},
	{language.CPP.Family(), "clang-format --assume-filename FILE", []string{".clang-format"}, anySettings},
}

// formatAs returns a function that formats a test as the repository would, where its formatter is installed.
// The settings are the base's, so that the change under test has no say in what runs.
func formatAs(base *source.Tree) func(ctx context.Context, file, code string) string {
	return func(ctx context.Context, file, code string) string {
		for _, f := range formatters {
			if f.family != language.Of(file).Family() {
				continue
			}
			name := base.Nearest(file, f.settings...)
			settings, _ := base.Read(name) // With no settings, the formatter has its defaults.
			if f.chosen != nil && !f.chosen.MatchString(settings) {
				continue
			}
			if formatted, err := f.run(ctx, path.Base(file), code, name, settings); err == nil && formatted != "" {
				return formatted
			}
		}
		return code
	}
}

// run works in a folder that holds the settings and nothing else.
func (f formatter) run(ctx context.Context, file, code, settingsName, settings string) (string, error) {
	dir, err := os.MkdirTemp("", "testplan-format-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	if settings != "" {
		if err := os.WriteFile(filepath.Join(dir, path.Base(settingsName)), []byte(settings), 0o600); err != nil {
			return "", err
		}
	}
	words := strings.Fields(f.command)
	if at := slices.Index(words, "FILE"); at >= 0 {
		words[at] = "./" + file
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(code)
	formatted, err := cmd.Output()
	return string(formatted), err
}
