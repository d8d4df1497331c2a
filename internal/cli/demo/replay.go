package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/testkit/fakegithub"
)

// replay is a change in a local clone, which is only ever read.
type replay struct {
	git.Range
	name        string
	title, body string
	// objects is the clone's folder of that name.
	objects string
	// fix is nil where none was given.
	fix *fakegithub.Commit
}

func readReplay(ctx context.Context, opts Options) (*replay, error) {
	repo, err := git.Open(ctx, cmp.Or(opts.Repo, "."))
	if err != nil {
		return nil, err
	}
	r := &replay{name: gitHubName(repo.Name(ctx))}
	r.Range, err = repo.ResolveRange(ctx, opts.Base, opts.Head)
	if err != nil {
		return nil, err
	}
	if r.Base == r.Head {
		return nil, fmt.Errorf(
			"the head, %.12s, has no commit that the base lacks, so there is no pull request to open", r.Head)
	}
	if len(r.Head) != 40 {
		return nil, errors.New("the repository uses SHA-256, which GitHub does not host")
	}
	objects, err := repo.Run(ctx, "rev-parse", "--path-format=absolute", "--git-path", "objects")
	if err != nil {
		return nil, err
	}
	r.objects = strings.TrimSuffix(string(objects), "\n")
	r.title, r.body, err = repo.Describe(ctx, r.Range)
	if err == nil && opts.Fix != "" {
		r.fix, err = readFix(ctx, repo, r.Head, opts.Fix)
	}
	return r, err
}

// readFix returns a commit that takes the pull request to the files of a later one.
func readFix(ctx context.Context, repo *git.Repo, head, rev string) (*fakegithub.Commit, error) {
	later, err := repo.ResolveRange(ctx, head, rev)
	if err != nil {
		return nil, err
	}
	if later.Base != head || later.Head == head {
		return nil, fmt.Errorf("the fix, %.12s, must come after the head, %.12s", later.Head, head)
	}
	out, err := repo.Run(ctx, "log", "-1", "--format=%T %s", later.Head)
	tree, subject, _ := strings.Cut(strings.TrimSpace(string(out)), " ")
	return &fakegithub.Commit{Message: subject, Tree: tree}, err
}

var notInName = regexp.MustCompile(`[^\w.-]+`)

// gitHubName returns a name that GitHub would take.
func gitHubName(name string) string {
	return cmp.Or(strings.Trim(notInName.ReplaceAllString(name, "-"), ".-"), "repository")
}

// lendTo lets a bare repository read the clone's objects in place, as far back as those go.
func (r *replay) lendTo(gitDir string) error {
	info := filepath.Join(gitDir, "objects", "info")
	if err := os.MkdirAll(info, 0o750); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(info, "alternates"), []byte(r.objects+"\n"), 0o600); err != nil {
		return err
	}
	shallow, err := os.ReadFile(filepath.Join(filepath.Dir(r.objects), "shallow"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return errors.Join(err, os.WriteFile(filepath.Join(gitDir, "shallow"), shallow, 0o600))
}
