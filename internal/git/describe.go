package git

import (
	"context"
	"path"
	"path/filepath"
	"strings"
)

// Describe stands in for a pull request's title and description: the first commit's subject,
// and the rest of all their messages.
func (r *Repo) Describe(ctx context.Context, change Range) (title, description string, err error) {
	out, err := r.Run(ctx, "log", "--no-merges", "--reverse", "--format=%B", change.Base+".."+change.Head, "--")
	title, description, _ = strings.Cut(strings.TrimSpace(string(out)), "\n")
	return title, strings.TrimSpace(description), err
}

// Name is the last part of the origin's URL, which holds no credential, or the folder's name.
func (r *Repo) Name(ctx context.Context) string {
	name := filepath.Base(r.WorkTree())
	if r.WorkTree() == "" {
		name = filepath.Base(strings.TrimSuffix(r.Dir(), string(filepath.Separator)+".git"))
	}
	url, _ := r.Run(ctx, "config", "--get", "remote.origin.url") // with no origin, the folder's name serves
	last := path.Base(strings.TrimSpace(string(url)))
	if !strings.ContainsAny(last, "@:?") && last != "." && last != ".git" {
		name = last
	}
	return strings.TrimSuffix(name, ".git")
}
