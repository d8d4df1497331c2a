package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/proof/pick"
	"github.com/testplan/testplan/plan"
)

// testChoice is what `testplan run` has been asked to run.
type testChoice struct {
	change   *change.Change
	settings proof.Settings
	request  proof.Request
	// borrowed holds the paths that the base takes straight from the change's commit.
	borrowed []string
	// plan is nil where none was given.
	plan     *plan.Plan
	planFile string
	// scenarios holds the ids of the plan's scenarios that each test is for.
	scenarios map[proof.Test][]string
	byModel   map[proof.Test]modelTest
}

func chooseTests(cmd *cobra.Command, w *workspace, repo repoFlags, laid, args []string) (*testChoice, error) {
	ctx := cmd.Context()
	choice, err := w.repo.ChooseRange(ctx, repo.base, repo.head)
	if err != nil {
		return nil, err
	}
	t := &testChoice{settings: w.config.Run, scenarios: map[proof.Test][]string{}, byModel: map[proof.Test]modelTest{}}
	t.change, err = w.openTrees(ctx, choice.Range)
	if err != nil {
		return nil, err
	}
	t.change.BaseReason = choice.Reason
	if t.change.Base == nil {
		return nil, errNoBase
	}
	for _, spec := range laid {
		if err := t.addFile(ctx, spec); err != nil {
			return nil, fmt.Errorf("--test %s: %w", spec, err)
		}
	}
	switch {
	case len(args) > 0:
		checkedOut, _ := w.repo.Resolve(ctx, "HEAD") // a bare repository may have no HEAD
		err = t.addPlan(ctx, args[0], checkedOut == choice.Head, cmd.ErrOrStderr())
	case len(laid) == 0:
		t.request.Tests, err = pick.Changed(ctx, t.change.Pair, t.settings)
	case !pick.HasNewModule(t.change.Pair, t.request.Tests):
		return t, nil
	}
	if err != nil {
		return nil, err
	}
	return t, t.giveBaseTheTests(ctx)
}

func (t *testChoice) whyNone() string {
	if t.plan != nil {
		return "The plan has no written test. `testplan scaffold` starts them, and `testplan prove` writes them."
	}
	return "The change adds or edits no test. Commit one, or name a file with --test PATH=FILE."
}

func (t *testChoice) firstScenario(test proof.Test) string {
	if ids := t.scenarios[test]; len(ids) > 0 {
		return ids[0]
	}
	return ""
}

// headFile returns a chosen test's file as the change's side will have it.
func (t *testChoice) headFile(path string) proof.File {
	text, laid := t.request.Overlay(proof.Head)[path]
	if !laid {
		text, _ = t.change.Head.Read(path) // it was read when the test was chosen
	}
	return proof.File{Path: path, Content: text}
}

// addFile takes one --test. A path on its own is read from the work tree.
func (t *testChoice) addFile(ctx context.Context, spec string) error {
	target, from, paired := strings.Cut(spec, "=")
	target = path.Clean(filepath.ToSlash(target))
	if !paired {
		from = onDisk(t.change.Repo, target)
	}
	switch _, repeated := t.request.Overlay(proof.Head)[target]; {
	case !proof.IsTreePath(target):
		return fmt.Errorf("%q is not a path inside the repository, such as wal/crash_test.go", target)
	case repeated:
		return fmt.Errorf("%s is given twice", target)
	}
	opened, err := os.Open(from)
	if err != nil && !paired {
		return fmt.Errorf("%w; give the path from the top of the repository", err)
	}
	if err != nil {
		return err
	}
	defer opened.Close()
	file, err := readTestFile(target, opened)
	if err != nil {
		return err
	}
	tests, err := pick.In(ctx, t.change.Head, file)
	if err != nil {
		return err
	}
	t.request.Tests = append(t.request.Tests, tests...)
	return t.lay(ctx, file)
}

func readTestFile(target string, from io.Reader) (proof.File, error) {
	content, err := io.ReadAll(io.LimitReader(from, source.MaxFileSize+1))
	if len(content) > source.MaxFileSize {
		err = fmt.Errorf("the file is over %d MB", source.MaxFileSize>>20)
	}
	return proof.File{Path: target, Content: string(content)}, err
}

// lay puts a file from disk over both sides. Of code that holds its own tests, the base gets only the tests.
func (t *testChoice) lay(ctx context.Context, file proof.File) error {
	forBase, needed, err := pick.ForBase(ctx, t.change.Pair, file)
	switch {
	case err != nil:
		return err
	case forBase == file:
		t.request.Files = append(t.request.Files, file)
		return nil
	case needed:
		t.request.BaseFiles = append(t.request.BaseFiles, forBase)
	}
	t.request.Fix = append(t.request.Fix, file)
	return nil
}

// giveBaseTheTests adds the change's test code, wherever no file from disk takes its place.
func (t *testChoice) giveBaseTheTests(ctx context.Context) error {
	t.borrowed = pick.Borrowed(t.change.Pair, t.settings)
	files, err := pick.BaseFiles(ctx, t.change.Pair, t.settings)
	fromDisk := t.request.Overlay(proof.Head)
	for _, file := range files {
		if _, taken := fromDisk[file.Path]; !taken {
			t.request.BaseFiles = append(t.request.BaseFiles, file)
		}
	}
	return err
}

// noteUncommitted names the work in the checkout that the tests will not see. taken holds what they will.
func noteUncommitted(cmd *cobra.Command, c *change.Change, taken map[string]string) {
	const most = 5
	checkedOut, _ := c.Repo.Resolve(cmd.Context(), "HEAD") // a bare repository may have no HEAD
	if c.Repo.WorkTree() == "" || checkedOut != c.Range.Head {
		return
	}
	files, _ := c.Repo.Uncommitted(cmd.Context()) // the run does not depend on it
	files = slices.DeleteFunc(files, func(file string) bool {
		_, isTaken := taken[file]
		return isTaken || path.Ext(file) == ".md" || file == config.Path || file == config.LongPath
	})
	if len(files) > 0 {
		listed := printable(dossier.Enumerate(files, most))
		fmt.Fprintf(cmd.ErrOrStderr(), "Not committed, and so left out: %s.\n", listed)
	}
}
