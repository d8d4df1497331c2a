package fakegithub

import (
	"fmt"
	"slices"
)

// MergeGroup is a pull request in the merge queue, merged on top of those ahead of it.
type MergeGroup struct {
	Branch string
	// Head is the commit that needs the required checks.
	Head string

	pull   *Pull
	parent string
}

// Enqueue adds the pull request to its base's merge queue, which locks its branch.
func (p *Pull) Enqueue() MergeGroup {
	r := p.repo
	defer r.s.lock()()
	g := &MergeGroup{pull: p, parent: p.baseTip()}
	for _, ahead := range r.queue {
		if ahead.pull == p {
			r.s.fatalf("#%d is in the merge queue already", p.Number)
		}
		if ahead.pull.base == p.base {
			g.parent = ahead.Head
		}
	}
	g.Branch = fmt.Sprintf("gh-readonly-queue/%s/pr-%d-%s", p.base, p.Number, g.parent)
	g.Head = p.merge(g.parent, p.head, p.mergeMessage())
	r.queue = append(r.queue, g)
	p.announce("enqueued", Maintainer, nil)
	r.s.check(r.move(g.Branch, g.Head, mergeQueueBot))
	r.s.check(g.announce(object{"action": "checks_requested"}))
	return *g
}

const mergeQueueBot = "github-merge-queue[bot]"

// Dequeue takes the pull request out of the merge queue. Unlike GitHub, the stand-in does not
// rebuild the groups behind it.
func (p *Pull) Dequeue() {
	defer p.repo.s.lock()()
	p.repo.s.check(p.dequeue())
}

func (p *Pull) dequeue() error {
	r := p.repo
	i := slices.IndexFunc(r.queue, func(g *MergeGroup) bool { return g.pull == p })
	if i < 0 {
		return nil
	}
	g := r.queue[i]
	r.queue = slices.Delete(r.queue, i, i+1)
	p.announce("dequeued", Maintainer, object{"reason": "MANUAL"})
	if err := g.announce(object{"action": "destroyed", "reason": "dequeued"}); err != nil {
		return err
	}
	return r.move(g.Branch, "", mergeQueueBot)
}

// announce names no pull request: only the group's ref has its number.
func (g *MergeGroup) announce(payload object) error {
	head, err := g.pull.repo.git.describe(g.Head)
	if err != nil {
		return err
	}
	payload["merge_group"] = object{
		"head_sha": g.Head, "head_ref": "refs/heads/" + g.Branch, "head_commit": simpleCommitJSON(head),
		"base_sha": g.parent, "base_ref": "refs/heads/" + g.pull.base,
	}
	g.pull.repo.announce("merge_group", Maintainer, payload)
	return nil
}
