package fakegithub

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// DefaultBranch is every repository's default branch.
const DefaultBranch = "main"

// Role is a person's access to a repository.
type Role string

// The roles. A stranger reads, as on any public repository.
const (
	RoleRead     Role = "read"
	RoleTriage   Role = "triage"
	RoleWrite    Role = "write"
	RoleMaintain Role = "maintain"
	RoleAdmin    Role = "admin"
)

func (r Role) writes() bool { return r != RoleRead && r != RoleTriage }

// Repo is a repository.
type Repo struct {
	ID int64

	s            *Server
	installation *Installation
	owner, name  string
	createdAt    time.Time
	archived     bool
	signoff      bool
	roles        map[string]Role

	git          *gitStore
	lastCommitAt int64
	branches     map[string]string
	protected    map[string]bool
	signed       map[string]bool // Commits that the App made, by id.
	laggingRefs  bool
	moves        []branchMove
	pushedAt     time.Time

	parent *Repo // Set for a fork, whose branches are not on disk.
	forks  map[string]*Repo

	lastNumber   int
	open         int // How many of pulls are open.
	pulls        []*Pull
	queue        []*MergeGroup
	comments     []*comment
	runs         []*CheckRun
	workflowRuns []*workflowRun
	disabled     map[string]bool  // Workflows, by path.
	suites       map[string]int64 // Ids by commit.
}

// CreateRepo adds a repository whose default branch has one commit, of files.
func (i *Installation) CreateRepo(name string, files Files) *Repo {
	defer i.s.lock()()
	r := i.newRepo(name)
	sha, err := r.commit(Commit{Author: Maintainer, Message: "Initial commit", Files: files})
	i.s.check(err)
	i.s.check(r.move(DefaultBranch, sha, Maintainer))
	i.add(r)
	return r
}

// ImportRepo adds a repository whose default branch starts at the commit tip. supply must make
// that commit readable in the bare repository at gitDir.
func (i *Installation) ImportRepo(name, tip string, supply func(gitDir string) error) *Repo {
	defer i.s.lock()()
	r := i.newRepo(name)
	i.s.check(supply(r.git.dir))
	i.s.check(r.move(DefaultBranch, tip, Maintainer))
	i.add(r)
	return r
}

// Copy adds a repository with the same branches and open pull requests, and announces only itself.
// It is for load tests: the two share their storage, so nobody may push to either afterwards.
func (r *Repo) Copy(name string) {
	defer r.s.lock()()
	twin := *r
	twin.ID, twin.name, twin.installation = r.s.newID(), name, nil
	twin.pulls, twin.runs, twin.comments, twin.suites = nil, nil, nil, maps.Clone(r.suites)
	for _, p := range r.pulls {
		pull := *p
		pull.id, pull.repo, pull.headRepo = r.s.newID(), &twin, &twin
		twin.pulls = append(twin.pulls, &pull)
	}
	r.s.register(&twin)
	r.installation.add(&twin)
}

func (i *Installation) newRepo(name string) *Repo {
	s, id := i.s, i.s.newID()
	dir, err := filepath.Abs(filepath.Join(s.opts.Dir, fmt.Sprint(id, ".git")))
	s.check(err)
	store, err := newGitStore(s.ctx, dir)
	s.check(err)
	r := &Repo{
		ID: id, s: s, owner: i.Owner, name: name, createdAt: s.now(), git: store,
		roles:    map[string]Role{Maintainer: RoleMaintain},
		branches: map[string]string{}, protected: map[string]bool{}, signed: map[string]bool{},
		forks: map[string]*Repo{}, suites: map[string]int64{}, disabled: map[string]bool{},
	}
	s.register(r)
	return r
}

// register gives a repository its name, which ends any redirect from that name.
func (s *Server) register(r *Repo) {
	other := s.repoNamed(r.fullName())
	if other != nil && other != r && strings.EqualFold(other.fullName(), r.fullName()) {
		s.fatalf("%s exists already", r.fullName())
	}
	s.repos[strings.ToLower(r.fullName())] = r
}

func (s *Server) repoNamed(fullName string) *Repo { return s.repos[strings.ToLower(fullName)] }

func (r *Repo) forkOf(login string) *Repo {
	if r.forks[login] == nil {
		r.forks[login] = &Repo{
			ID: r.s.newID(), s: r.s, owner: login, name: r.name, createdAt: r.s.now(),
			git: r.git, branches: map[string]string{}, parent: r,
		}
	}
	return r.forks[login]
}

func (r *Repo) fullName() string { return r.owner + "/" + r.name }

// FullName is the repository's present owner/name.
func (r *Repo) FullName() string {
	defer r.s.lock()()
	return r.fullName()
}

// Rename gives the repository another name. The old one redirects.
func (r *Repo) Rename(name string) {
	defer r.s.lock()()
	changes := object{"repository": object{"name": object{"from": r.name}}}
	r.name = name
	r.s.register(r)
	r.announce("repository", Maintainer, object{"action": "renamed", "changes": changes})
}

// Archive makes the repository refuse the App's writes.
func (r *Repo) Archive() {
	defer r.s.lock()()
	r.archived = true
	r.announce("repository", Maintainer, object{"action": "archived"})
}

// RequireSignoff turns on the setting that asks for Signed-off-by on commits from the web.
func (r *Repo) RequireSignoff() {
	defer r.s.lock()()
	r.signoff = true
}

// SetRole changes a person's access.
func (r *Repo) SetRole(login string, role Role) {
	defer r.s.lock()()
	r.roles[login] = role
}

func (r *Repo) role(login string) Role { return cmp.Or(r.roles[login], RoleRead) }

// Pulls returns all pull requests, open or not, oldest first.
func (r *Repo) Pulls() []*Pull {
	defer r.s.lock()()
	return slices.Clone(r.pulls)
}

// Branches maps each branch to its tip.
func (r *Repo) Branches() map[string]string {
	defer r.s.lock()()
	return maps.Clone(r.branches)
}

// File returns a file at a branch or commit, and whether it is there.
func (r *Repo) File(rev, path string) (string, bool) {
	defer r.s.lock()()
	found, err := r.git.read(r.resolve(rev), path)
	r.s.check(err)
	if found.kind != "blob" {
		return "", false
	}
	return found.content, true
}

// Paths lists the files under a folder at a branch or commit. A missing branch has none.
func (r *Repo) Paths(rev, folder string) []string {
	defer r.s.lock()()
	sha := r.resolve(rev)
	if _, err := r.git.describe(sha); err != nil {
		return nil
	}
	out, err := r.git.run(nil, "ls-tree", "-r", "-z", "--name-only", sha, "--", cmp.Or(folder, "."))
	r.s.check(err)
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 })
}

// Files returns the contents of Paths.
func (r *Repo) Files(rev, folder string) Files {
	files := Files{}
	for _, path := range r.Paths(rev, folder) {
		files[path], _ = r.File(rev, path)
	}
	return files
}

// Log returns the history of a branch or commit, oldest first.
func (r *Repo) Log(rev string) []CommitInfo {
	defer r.s.lock()()
	commits, err := r.git.log("--end-of-options", r.resolve(rev))
	r.s.check(err)
	return commits
}

func (r *Repo) resolve(rev string) string {
	return cmp.Or(r.branches[strings.TrimPrefix(rev, "refs/heads/")], rev)
}
