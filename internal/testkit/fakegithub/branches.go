package fakegithub

import (
	"cmp"
	"fmt"
	"slices"
)

// Push commits to a branch as the maintainer, unless the commit names its author, and returns
// the commit's id. A new branch starts from the default one.
func (r *Repo) Push(branch string, c Commit) string {
	defer r.s.lock()()
	c.Author = cmp.Or(c.Author, Maintainer)
	sha, err := r.commit(c, cmp.Or(r.branches[branch], r.branches[DefaultBranch]))
	r.s.check(err)
	r.s.check(r.move(branch, sha, c.Author))
	return sha
}

// SetBranch creates a branch at another branch or a commit, or forces it there.
func (r *Repo) SetBranch(branch, rev string) {
	defer r.s.lock()()
	r.s.check(r.move(branch, r.mustResolve(rev), Maintainer))
}

// DeleteBranch deletes a branch, which closes the pull requests from it and into it.
func (r *Repo) DeleteBranch(branch string) {
	defer r.s.lock()()
	r.s.check(r.move(branch, "", Maintainer))
}

// Protect makes a branch refuse the App's commits, or its creation by the App.
func (r *Repo) Protect(branch string) {
	defer r.s.lock()()
	r.protected[branch] = true
}

// Unprotect undoes Protect.
func (r *Repo) Unprotect(branch string) {
	defer r.s.lock()()
	delete(r.protected, branch)
}

// LagPullRefs makes refs/pull/N/head trail pushes, as GitHub's can, until catchUp is called.
func (r *Repo) LagPullRefs() (catchUp func()) {
	defer r.s.lock()()
	r.laggingRefs = true
	return func() {
		defer r.s.lock()()
		r.laggingRefs = false
		for _, p := range r.pulls {
			r.s.check(p.publishHead())
		}
	}
}

func (r *Repo) mustResolve(rev string) string {
	c, err := r.git.describe(r.resolve(rev))
	r.s.check(err)
	return c.SHA
}

// locked says why a branch refuses the App's commits, if it does.
func (r *Repo) locked(branch string) (reason string) {
	queued := func(g *MergeGroup) bool { return g.pull.headRepo == r && g.pull.Branch == branch }
	switch {
	case r.protected[branch]:
		return "Changes must be made through a pull request."
	case slices.ContainsFunc(r.queue, queued):
		return "A pull request for this branch has been added to a merge queue."
	}
	return ""
}

// move puts a branch at a commit, or deletes it given none, with all that follows on GitHub.
func (r *Repo) move(branch, sha, by string) error {
	before := r.branches[branch]
	if before == sha {
		return nil
	}
	if !validBranch(branch) {
		return fmt.Errorf("%q is not a valid branch name", branch)
	}
	r.pushedAt = r.s.now()
	r.moves = append(r.moves, branchMove{r.s.newID(), branch, before, sha, by, r.pushedAt})
	if r.parent == nil {
		if err := r.publishBranch(branch, before, sha, by); err != nil {
			return err
		}
	}
	r.branches[branch] = sha
	if sha == "" {
		delete(r.branches, branch)
	}
	for _, p := range cmp.Or(r.parent, r).pulls {
		if err := p.follow(r, branch, by); err != nil {
			return err
		}
	}
	return nil
}

func (r *Repo) publishBranch(branch, before, after, by string) error {
	if err := r.announcePush(branch, before, after, by); err != nil {
		return err
	}
	if err := r.git.setRef("refs/heads/"+branch, after); err != nil {
		return err
	}
	if after == "" || r.suites[after] != 0 {
		return nil
	}
	return r.announceSuite("requested", by, after)
}
