package fakegithub

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// branchMove is an entry in a repository's activity.
type branchMove struct {
	id                        int64
	branch, before, after, by string
	at                        time.Time
}

func listActivity(r *request) Reply {
	branch := strings.TrimPrefix(r.query("ref"), "refs/heads/")
	elsewhere := func(m branchMove) bool { return branch != "" && m.branch != branch }
	moves := slices.DeleteFunc(slices.Clone(r.repo.moves), elsewhere)
	if r.query("direction") != "asc" {
		slices.Reverse(moves)
	}
	return paged(r, moves, func(m branchMove) object {
		return object{
			"id": m.id, "node_id": nodeID(m.id), "ref": "refs/heads/" + m.branch, "activity_type": m.kind(),
			"before": cmp.Or(m.before, noCommit), "after": cmp.Or(m.after, noCommit),
			"timestamp": stamp(m.at), "actor": r.repo.s.actorJSON(m.by),
		}
	})
}

func (m branchMove) kind() string {
	switch {
	case m.before == "":
		return "branch_creation"
	case m.after == "":
		return "branch_deletion"
	}
	return "push"
}
