package fakegithub

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

// PullOptions describes a pull request to open. All fields are optional.
type PullOptions struct {
	Title, Body string
	// Author defaults to Author, and is an App if it ends in "[bot]". Unless Fork is set, someone
	// with no role gets write access.
	Author string
	Base   string
	// Branch defaults to a new one. If it exists, the pull request starts from its tip.
	Branch string
	// From is the branch or commit at which Branch starts. It defaults to Base.
	From string
	// Files, if any, are committed under the title before the pull request opens.
	Files Files
	// Commits are made after that.
	Commits []Commit
	Fork    bool
	// Reader leaves the author without write access, which is enough to propose a Branch that exists.
	Reader bool
	Draft  bool
	// Age backdates the pull request.
	Age time.Duration
}

// Pull is a pull request.
type Pull struct {
	Number int
	Branch string
	Author string

	id          int64
	repo        *Repo
	headRepo    *Repo // Nil once the fork is deleted.
	title, body string
	base        string
	baseSHA     string // The base's tip when it was set, which is as stale as GitHub's.
	head        string
	local       string // The head as a person last pushed it.
	draft       bool
	labels      []string
	labelEvents []labelEvent
	reviews     []*review
	stack       *stack

	createdAt, updatedAt, closedAt time.Time
	mergeSHA                       string
}

// Open pushes a branch and opens a pull request from it.
func (r *Repo) Open(opts PullOptions) *Pull {
	defer r.s.lock()()
	r.lastNumber++
	p := &Pull{
		Number: r.lastNumber,
		Branch: cmp.Or(opts.Branch, fmt.Sprint("change-", r.lastNumber)),
		Author: cmp.Or(opts.Author, Author),
		id:     r.s.newID(), repo: r, headRepo: r,
		title: cmp.Or(opts.Title, "Update files"), body: opts.Body, base: cmp.Or(opts.Base, DefaultBranch),
		draft: opts.Draft, createdAt: r.s.now().Add(-opts.Age),
	}
	p.baseSHA = r.branches[p.base]
	if p.baseSHA == "" {
		r.s.fatalf("%s has no branch %q", r.fullName(), p.base)
	}
	if opts.Fork {
		p.headRepo = r.forkOf(p.Author)
	} else if r.roles[p.Author] == "" && !opts.Reader {
		r.roles[p.Author] = RoleWrite
	}
	p.head = r.mustResolve(cmp.Or(opts.From, p.headRepo.branches[p.Branch], p.base))
	if len(opts.Files) > 0 {
		p.head = p.commit(Commit{Message: p.title, Files: opts.Files}, p.head)
	}
	for _, c := range opts.Commits {
		p.head = p.commit(c, p.head)
	}
	if opts.Reader && p.head != p.headRepo.branches[p.Branch] {
		r.s.fatalf("%s cannot push to %q", p.Author, p.Branch)
	}
	p.local = p.head
	r.s.check(p.headRepo.move(p.Branch, p.head, p.Author))
	r.s.check(p.publishHead())
	r.pulls = append(r.pulls, p)
	r.open++
	p.announce("opened", p.Author, nil)
	p.updatedAt = p.createdAt
	return p
}

func (p *Pull) isOpen() bool { return p.closedAt.IsZero() }

// IsOpen reports whether the pull request is neither closed nor merged.
func (p *Pull) IsOpen() bool {
	defer p.repo.s.lock()()
	return p.isOpen()
}

// Head is the id of the pull request's newest commit.
func (p *Pull) Head() string {
	defer p.repo.s.lock()()
	return p.head
}

// File returns a file at the head, and whether it is there.
func (p *Pull) File(path string) (string, bool) { return p.repo.File(p.Head(), path) }

// Commits returns the commits that the head has and the base has not, oldest first.
func (p *Pull) Commits() []CommitInfo {
	defer p.repo.s.lock()()
	commits, err := p.commits()
	p.repo.s.check(err)
	return commits
}

// BotCommits returns those of Commits that the App made.
func (p *Pull) BotCommits() []CommitInfo {
	commits := p.Commits()
	defer p.repo.s.lock()()
	return slices.DeleteFunc(commits, func(c CommitInfo) bool { return !p.repo.signed[c.SHA] })
}

func (p *Pull) commits() ([]CommitInfo, error) { return p.repo.git.log(p.head, "--not", p.baseTip()) }

func (p *Pull) baseTip() string {
	if !p.isOpen() {
		return p.baseSHA
	}
	return p.repo.branches[p.base]
}

func (p *Pull) publishHead() error {
	if p.repo.laggingRefs {
		return nil
	}
	return p.repo.git.setRef(fmt.Sprintf("refs/pull/%d/head", p.Number), p.head)
}

// follow brings an open pull request up to date with a branch that has moved.
func (p *Pull) follow(in *Repo, branch, by string) error {
	isHead, isBase := in == p.headRepo && branch == p.Branch, in == p.repo && branch == p.base
	switch tip := in.branches[branch]; {
	case !p.isOpen() || !isHead && !isBase:
	case tip == "":
		return p.close(by)
	case isHead:
		before := p.head
		p.head = tip
		if by != Bot {
			p.local = tip
		}
		if err := errors.Join(p.publishHead(), p.dequeue()); err != nil {
			return err
		}
		p.announce("synchronize", by, object{"before": before, "after": tip})
	}
	return nil
}
