package cli

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/testkit/gittest"
)

const projectRoot = "../.."

// manualPages returns the README and the docs by path. Plans are not part of the manual.
func manualPages(t *testing.T) map[string]string {
	pages := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/measurements/*.md"} {
		names, err := fs.Glob(os.DirFS(projectRoot), pattern)
		if err != nil || len(names) == 0 {
			t.Fatalf("no page matches %s: %v", pattern, err)
		}
		for _, name := range names {
			content, err := os.ReadFile(filepath.Join(projectRoot, name))
			if err != nil {
				t.Fatal(err)
			}
			pages[name] = string(content)
		}
	}
	return pages
}

var fence = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")

func blocks(page, language string) (found []string) {
	for _, match := range fence.FindAllStringSubmatch(page, -1) {
		if match[1] == language {
			found = append(found, match[2])
		}
	}
	return found
}

var invocation = regexp.MustCompile(`(?m)(?:^ *|&& |=\S+ |` + "`" + `)testplan ([a-z][^|>#;&\n` + "`" + `]*)`)

func TestTheDocsNameOnlyRealCommandsAndFlags(t *testing.T) {
	for name, page := range manualPages(t) {
		shown := strings.Join(blocks(page, "sh"), "") + strings.Join(regexp.MustCompile("`testplan [^`\n]*`").FindAllString(page, -1), "\n")
		for _, match := range invocation.FindAllStringSubmatch(shown, -1) {
			root := newRootCommand()
			root.InitDefaultCompletionCmd()
			root.InitDefaultHelpCmd()
			cmd, args, err := root.Find(strings.Fields(match[1]))
			if err != nil {
				t.Errorf("%s: testplan %s: %v", name, match[1], err)
				continue
			}
			for _, arg := range args {
				flag, _, _ := strings.Cut(strings.TrimPrefix(arg, "--"), "=")
				if strings.HasPrefix(arg, "--") && flag != "help" && cmd.Flags().Lookup(flag) == nil {
					t.Errorf("%s: testplan %s has no flag --%s", name, cmd.Name(), flag)
				}
			}
		}
	}
}

func TestTheReferenceNamesEveryCommandAndFlag(t *testing.T) {
	page := manualPages(t)["docs/cli.md"]
	for _, cmd := range newRootCommand().Commands() {
		if !strings.Contains(page, "`"+cmd.Name()) || cmd.Example == "" {
			t.Errorf("%s needs an example in its help, and a place in docs/cli.md", cmd.Name())
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if !strings.Contains(page, "--"+flag.Name) {
				t.Errorf("docs/cli.md leaves out %s --%s", cmd.Name(), flag.Name)
			}
		})
	}
}

// notRunnable marks a command that needs a service, a model, a sandbox, or something that the reader names.
var notRunnable = regexp.MustCompile(`testplan (serve|setup|doctor|backup|run|prove)|--repo|[A-Z]{3}`)

const walBefore = `package wal

import "os"

// Append guarantees that an entry is durable before it returns.
func Append(log *os.File, entry []byte) error {
	if _, err := log.Write(entry); err != nil {
		return err
	}
	return log.Sync()
}
`

// Each page's commands run in order, on a branch that has a risky change and its plan.
func TestTheCommandsInTheDocsRun(t *testing.T) {
	if testing.Short() {
		t.Skip("drafts a plan for each page")
	}
	for name, page := range manualPages(t) {
		lines := strings.Split(strings.ReplaceAll(strings.Join(blocks(page, "sh"), ""), "\\\n", ""), "\n")
		lines = slices.DeleteFunc(lines, func(line string) bool {
			line, _, _ = strings.Cut(line, " #")
			return !invocation.MatchString(line) || notRunnable.MatchString(line)
		})
		if len(lines) == 0 {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := gittest.New(t)
			repo.Commit("Start", gittest.Files{"go.mod": "module example.com/store\n\ngo 1.26\n"})
			repo.Commit("Add the log", gittest.Files{"wal/wal.go": walBefore})
			repo.Git("switch", "--create", "faster-append")
			repo.Commit("Append faster", gittest.Files{"wal/wal.go": strings.Replace(walBefore, "log.Sync()", "nil", 1)})
			home := t.TempDir()
			for _, line := range slices.Insert(lines, 0, "testplan draft --out docs/testing-plans/my-change.md") {
				shell := exec.CommandContext(t.Context(), "bash", "-o", "pipefail", "-ec", line)
				shell.Dir, shell.Env = repo.Dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home}
				if out, err := shell.CombinedOutput(); err != nil {
					t.Errorf("%s: %v\n%s", line, err, out)
				}
			}
		})
	}
}

func TestTheConfigsInTheDocsAreValid(t *testing.T) {
	for name, page := range manualPages(t) {
		for _, block := range blocks(page, "yaml") {
			if _, err := config.Parse([]byte(block)); err != nil && !strings.HasPrefix(block, "repos:") {
				t.Errorf("%s: %v in:\n%s", name, err, block)
			}
		}
	}
}
