package fakegithub

import (
	"cmp"
	"fmt"
)

// Push pulls, commits and pushes, and returns the new head.
func (p *Pull) Push(c Commit) string {
	defer p.repo.s.lock()()
	return p.setHead(p.commit(c, p.tip()), c.Author)
}

// PushWithoutPulling commits on what a person last pushed and force-pushes, which drops the
// commits that the App has made since. It returns the new head.
func (p *Pull) PushWithoutPulling(c Commit) string {
	defer p.repo.s.lock()()
	return p.setHead(p.commit(c, p.local), c.Author)
}

// Amend is PushWithoutPulling, but folds the change into the last commit that a person pushed.
func (p *Pull) Amend(c Commit) string {
	defer p.repo.s.lock()()
	last, err := p.repo.git.describe(p.local)
	p.repo.s.check(err)
	c.Tree, c.Message = cmp.Or(c.Tree, last.tree), cmp.Or(c.Message, last.Message)
	return p.setHead(p.commit(c, last.Parents...), c.Author)
}

// ForcePush puts the head at any commit.
func (p *Pull) ForcePush(rev string) {
	defer p.repo.s.lock()()
	p.setHead(p.repo.mustResolve(rev), "")
}

// Rebase pulls, replays every commit on the base's tip and force-pushes. It returns the new head.
func (p *Pull) Rebase() string {
	defer p.repo.s.lock()()
	commits, err := p.commits()
	p.repo.s.check(err)
	head := p.baseTip()
	for _, c := range commits {
		tree, err := p.repo.git.mergedTree(p.baseTip(), c.SHA)
		p.repo.s.check(err)
		head = p.commit(Commit{Author: c.Author, Message: c.Message, Tree: tree}, head)
	}
	return p.setHead(head, "")
}

// UpdateBranch merges the base into the head, as GitHub's button does, and returns the new head.
func (p *Pull) UpdateBranch() string {
	defer p.repo.s.lock()()
	return p.setHead(p.merge(p.head, p.baseTip(), fmt.Sprintf("Merge branch '%s' into %s", p.base, p.Branch)), "")
}

// DeleteFork deletes the fork that the pull request is from, which closes it.
func (p *Pull) DeleteFork() {
	defer p.repo.s.lock()()
	fork := p.source()
	if fork.parent == nil {
		p.repo.s.fatalf("#%d is not from a fork", p.Number)
	}
	delete(p.repo.forks, fork.owner)
	for _, each := range p.repo.pulls {
		if each.headRepo == fork {
			each.headRepo = nil
			p.repo.s.check(each.close(p.Author))
		}
	}
}

func (p *Pull) source() *Repo {
	if p.headRepo == nil {
		p.repo.s.fatalf("the fork of #%d is deleted", p.Number)
	}
	return p.headRepo
}

// tip differs from the head while the pull request is closed.
func (p *Pull) tip() string { return cmp.Or(p.source().branches[p.Branch], p.head) }

func (p *Pull) commit(c Commit, parents ...string) string {
	c.Author = cmp.Or(c.Author, p.Author)
	sha, err := p.repo.commit(c, parents...)
	p.repo.s.check(err)
	return sha
}

func (p *Pull) merge(ours, theirs, message string) string {
	tree, err := p.repo.git.mergedTree(ours, theirs)
	p.repo.s.check(err)
	return p.commit(Commit{Message: message, Tree: tree}, ours, theirs)
}

func (p *Pull) setHead(sha, by string) string {
	p.local = sha
	p.repo.s.check(p.source().move(p.Branch, sha, cmp.Or(by, p.Author)))
	return sha
}
