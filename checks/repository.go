package checks

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"

	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/git"
)

// runInDir opens the change that a request gives by its folder and commits, and checks the plan against it.
func runInDir(ctx context.Context, request Request) ([]Finding, error) {
	repo, err := git.Open(ctx, request.Dir)
	if err != nil {
		return nil, err
	}
	repo, err = repo.Hold(ctx)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	if request.Head == "" {
		request.WorkTree = cmp.Or(request.WorkTree, repo.WorkTree())
	}
	head, err := repo.Resolve(ctx, cmp.Or(request.Head, "HEAD"))
	if err != nil {
		return nil, err
	}
	request.Change, err = change.OpenTrees(ctx, repo, git.Range{Base: request.Base, Head: head}, request.options())
	if err != nil {
		return nil, err
	}
	defer request.Change.Close() // all that was read has been checked
	request.Change.Scope = request.Scope
	return runRules(request)
}

func (r Request) options() change.Options {
	return change.Options{RuleLevels: r.Levels, Catalog: r.Catalog}
}

// readTest returns a file of the work tree where that counts, and else of the head commit.
// It returns nil for one that cannot be read, which is not known to be stale.
func (p *pass) readTest(file string) []byte {
	file = path.Clean(file)
	if !fs.ValidPath(file) {
		return nil
	}
	if p.workTree == "" {
		text, _ := p.change.Head.Read(file)
		return []byte(text)
	}
	root, err := os.OpenRoot(p.workTree)
	if err != nil {
		return nil
	}
	defer root.Close()
	info, err := root.Stat(file)
	if err != nil || !info.Mode().IsRegular() || info.Size() > source.MaxFileSize {
		return nil
	}
	text, _ := root.ReadFile(file)
	return text
}
