package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/code/git"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner"
)

// drafted is a draft, and the file that holds it.
type drafted struct {
	*planner.Result
	// file is as --out gave it, or else relative to the top of the work tree. It is empty where none was written.
	file string
}

// draftTo drafts over the plan that is at out already, and writes the result there.
func draftTo(ctx context.Context, repo *git.Repo, out string, request planner.Request) (drafted, error) {
	skipped := request.Scope != nil && request.Scope.Verdict == diffscope.VerdictSkip && !request.Force
	switch {
	case out == standardOutput || skipped:
		result, err := planner.Draft(ctx, request)
		return drafted{Result: result}, err
	case out != "":
		request.Path = pathInWorkTree(repo, out)
		return draftOver(ctx, out, out, request)
	case repo.WorkTree() == "":
		return drafted{}, errors.New("a bare repository has no folder for the plan; give --out FILE, or --out -")
	}
	if err := refuseLinks(repo.WorkTree(), plan.Dir); err != nil {
		return drafted{}, err
	}
	onDisk := func(file string) string { return filepath.Join(repo.WorkTree(), filepath.FromSlash(file)) }
	if request.Mode == plan.ProjectWide {
		request.Path = projectPlan(repo)
	} else {
		request.Path = earlierPlan(ctx, repo, request.Scope)
	}
	if request.Path != "" {
		return draftOver(ctx, onDisk(request.Path), request.Path, request)
	}
	result, err := planner.Draft(ctx, request)
	if err != nil || result.Plan == nil {
		return drafted{Result: result}, err
	}
	// Another change's plan may have the name that this one was given.
	free := result.Path
	for n := 2; exists(onDisk(free)); n++ {
		free = strings.TrimSuffix(result.Path, ".md") + "-v" + strconv.Itoa(n) + ".md"
	}
	if free != result.Path {
		request.Path, request.Fresh = free, false
		again, err := draftOver(ctx, onDisk(free), free, request)
		if err == nil {
			again.Usage = again.Usage.Plus(result.Usage)
		}
		return again, err
	}
	return drafted{result, free}, replaceFile(onDisk(free), result.Markdown)
}

func draftOver(ctx context.Context, file, shown string, request planner.Request) (drafted, error) {
	var err error
	if request.Previous, err = readPrevious(file); err != nil {
		return drafted{}, err
	}
	result, err := planner.Draft(ctx, request)
	switch {
	case errors.Is(err, plan.ErrNotPlan):
		return drafted{}, fmt.Errorf("%s exists and is not a test plan; move it, or give another --out", shown)
	case errors.Is(err, planner.ErrOtherMode) && request.Mode != plan.ProjectWide:
		return drafted{}, fmt.Errorf("%s is a project-wide plan; give --project, or another --out", shown)
	case errors.Is(err, planner.ErrOtherMode):
		return drafted{}, fmt.Errorf("%s is the plan of a change; move it, or give another --out", shown)
	case err != nil || result.Plan == nil:
		return drafted{Result: result}, err
	}
	if now, err := readPrevious(file); err != nil || !bytes.Equal(now, request.Previous) {
		return drafted{}, fmt.Errorf("%s was edited while the plan was being drafted, and is left as it is; draft again", shown)
	}
	return drafted{result, shown}, replaceFile(file, result.Markdown)
}

// readPrevious returns nothing for a file that is absent, or is a device or a pipe.
func readPrevious(file string) ([]byte, error) {
	info, err := os.Stat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder; give --out the name of a file", file)
	case !info.Mode().IsRegular():
		return nil, nil
	}
	return os.ReadFile(file)
}

// earlierPlan finds this change's plan in the work tree: one that the merge base lacks, and that
// was drafted from the same change or, failing that, lists one of its files.
func earlierPlan(ctx context.Context, repo *git.Repo, scope *diffscope.Scope) string {
	entries, _ := os.ReadDir(filepath.Join(repo.WorkTree(), plan.Dir)) // no folder, no plan
	atBase, _ := repo.List(ctx, scope.Base, plan.Dir)                  // drafting reports a base that cannot be read
	found := ""
	for _, entry := range entries {
		file := plan.Dir + "/" + entry.Name()
		if !entry.Type().IsRegular() || path.Ext(file) != ".md" || slices.ContainsFunc(atBase, func(e git.Entry) bool { return e.Path == file }) {
			continue
		}
		text, _ := os.ReadFile(filepath.Join(repo.WorkTree(), file)) // nothing is no plan
		switch p, err := plan.Parse(text); {
		case err != nil || p.Mode == plan.ProjectWide || p.Origin.Drafter == "":
		case p.Origin.Fingerprint == scope.Fingerprint:
			return file
		case found == "" && listsChangedFile(p, scope):
			found = file
		}
	}
	return found
}

func listsChangedFile(p *plan.Plan, scope *diffscope.Scope) bool {
	return slices.ContainsFunc(p.ScopeRows, func(row plan.ScopeRow) bool {
		return slices.ContainsFunc(scope.Files, func(file diffscope.File) bool { return file.Path == markdown.Plain(row.Subject) })
	})
}

// pathInWorkTree returns a file's path from the top of the work tree, or nothing where it lies outside.
func pathInWorkTree(repo *git.Repo, file string) string {
	absolute, err := filepath.Abs(file)
	if err != nil || repo.WorkTree() == "" {
		return ""
	}
	relative, err := filepath.Rel(repo.WorkTree(), absolute)
	if err != nil || !filepath.IsLocal(relative) {
		return ""
	}
	return filepath.ToSlash(relative)
}

// refuseLinks keeps a checked-out symbolic link from sending the plan elsewhere.
func refuseLinks(root, dir string) error {
	for ; dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(root, dir)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return fmt.Errorf("%s is a symbolic link; give --out FILE to say where the plan goes", dir)
		}
	}
	return nil
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}

// replaceFile writes a regular file whole or not at all, so that an interrupt loses no edit.
func replaceFile(file string, content []byte) error {
	mode := fs.FileMode(0o644)
	if info, err := os.Lstat(file); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(file, content, mode)
	} else if err == nil {
		mode = info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(file), ".testplan-*")
	if err != nil {
		return fmt.Errorf("writing %s: %w", file, errors.Unwrap(err))
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(content)
	if err := errors.Join(err, temp.Chmod(mode), temp.Close()); err != nil {
		return fmt.Errorf("writing %s: %w", file, err)
	}
	return os.Rename(temp.Name(), file)
}
