package fakegithub

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/testplan/testplan/internal/git"
)

const noCommit = "0000000000000000000000000000000000000000"

// scratchRef is where new commits are made, out of clients' sight.
const scratchRef = "refs/scratch"

const gitConfig = `[core]
	repositoryformatversion = 0
	bare = true
	fsync = none
	compression = 1
[uploadpack]
	allowAnySHA1InWant = true
[transfer]
	hideRefs = ` + scratchRef + `
[receive]
	hideRefs = refs/pull
	autogc = false
[http]
	receivepack = true
[fastimport]
	unpackLimit = 0
[pack]
	threads = 1
`

// gitStore is the bare repository that a repository shares with its forks. The folder and its
// refs are written without git, as processes are most of what a test costs.
type gitStore struct {
	ctx     context.Context
	dir     string
	commits map[string]CommitInfo
}

func newGitStore(ctx context.Context, dir string) (*gitStore, error) {
	g := &gitStore{ctx: ctx, dir: dir, commits: map[string]CommitInfo{}}
	files := map[string]string{"HEAD": "ref: refs/heads/" + DefaultBranch, "config": gitConfig}
	for path, content := range files {
		if err := g.writeFile(path, content); err != nil {
			return nil, err
		}
	}
	return g, errors.Join(os.Mkdir(filepath.Join(dir, "refs"), 0o750), os.Mkdir(filepath.Join(dir, "objects"), 0o750))
}

func (g *gitStore) writeFile(path, content string) error {
	path, pending := filepath.Join(g.dir, filepath.FromSlash(path)), filepath.Join(g.dir, "pending")
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	if err := os.WriteFile(pending, []byte(content+"\n"), 0o600); err != nil {
		return err
	}
	return os.Rename(pending, path)
}

// setRef points a ref at a commit, or deletes it given none.
func (g *gitStore) setRef(ref, sha string) error {
	if sha == "" {
		_, err := g.run(nil, "update-ref", "-d", ref)
		return err
	}
	return g.writeFile(ref, sha)
}

func (g *gitStore) run(input []byte, args ...string) (string, error) {
	cmd := exec.CommandContext(g.ctx, "git", args...)
	cmd.Dir, cmd.Env, cmd.Stdin = g.dir, append(git.Environ(), "GIT_DIR=."), bytes.NewReader(input)
	out, err := git.Output(g.ctx, cmd)
	return string(out), err
}

// CommitInfo is a commit that exists.
type CommitInfo struct {
	SHA     string
	Parents []string
	// Author is a name, which is the login for commits made on the stand-in.
	Author  string
	Message string
	// Changes maps each path that the commit changes to "A", "M", "D" or "T".
	Changes map[string]string

	tree  string
	email string
	date  time.Time
}

// log returns the commits that git log selects, oldest first.
func (g *gitStore) log(selection ...string) ([]CommitInfo, error) {
	const fields = 7
	const format = "--format=%x01%H%x00%T%x00%P%x00%an%x00%ae%x00%at%x00%B"
	args := []string{"log", "--reverse", "-z", "--name-status", "--no-renames", format}
	out, err := g.run(nil, slices.Concat(args, selection, []string{"--"})...)
	var commits []CommitInfo
	for record := range strings.SplitSeq(out, "\x01") {
		f := strings.Split(record, "\x00")
		if len(f) < fields {
			continue
		}
		seconds, _ := strconv.ParseInt(f[5], 10, 64)
		c := CommitInfo{
			SHA: f[0], tree: f[1], Parents: strings.Fields(f[2]), Author: f[3], email: f[4],
			date: time.Unix(seconds, 0), Message: strings.TrimRight(f[6], "\n"), Changes: map[string]string{},
		}
		for rest := f[fields:]; len(rest) >= 2; rest = rest[2:] {
			c.Changes[rest[1]] = strings.TrimSpace(rest[0])
		}
		g.commits[c.SHA], commits = c, append(commits, c)
	}
	return commits, err
}

// describe returns the commit that rev names.
func (g *gitStore) describe(rev string) (CommitInfo, error) {
	if c, ok := g.commits[rev]; ok {
		return c, nil
	}
	commits, err := g.log("--max-count=1", "--end-of-options", rev)
	if len(commits) == 0 {
		return CommitInfo{}, fmt.Errorf("no commit %q: %w", rev, cmp.Or(err, fs.ErrNotExist))
	}
	return commits[0], nil
}

func (g *gitStore) isAncestor(ancestor, of string) bool {
	_, err := g.run(nil, "merge-base", "--is-ancestor", ancestor, of)
	return err == nil
}

type gitObject struct{ id, kind, content string }

// read returns what lies at a path of a commit. Its kind is empty where nothing does.
func (g *gitStore) read(sha, path string) (gitObject, error) {
	out, err := g.run([]byte(sha+":"+path+"\x00"), "cat-file", "--batch", "-z")
	header, content, _ := strings.Cut(out, "\n")
	if err != nil || strings.HasPrefix(header, sha+":") {
		return gitObject{}, err
	}
	f := strings.Fields(header)
	return gitObject{id: f[0], kind: f[1], content: strings.TrimSuffix(content, "\n")}, nil
}

// mergedTree returns the tree of a merge, or an error where it has conflicts.
func (g *gitStore) mergedTree(ours, theirs string) (string, error) {
	out, err := g.run(nil, "merge-tree", "--write-tree", ours, theirs)
	if err != nil {
		return "", fmt.Errorf("merging %.7s into %.7s: %w: %s", theirs, ours, err, out)
	}
	return strings.TrimSpace(out), nil
}
