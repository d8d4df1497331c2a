package fakegithub

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// Where GitHub's lists for a pull request stop.
const (
	maxListedFiles = 3000
)

func onPull(serve func(*request, *Pull) Reply) func(*request) Reply {
	return func(r *request) Reply {
		for _, p := range r.repo.pulls {
			if int64(p.Number) == r.number("number") {
				return serve(r, p)
			}
		}
		return notFound()
	}
}

func listPulls(r *request) Reply {
	state, base := cmp.Or(r.query("state"), "open"), r.query("base")
	unwanted := func(p *Pull) bool { return state != "all" && state != p.state() || base != "" && base != p.base }
	pulls := slices.DeleteFunc(slices.Clone(r.repo.pulls), unwanted)
	if r.query("sort") == "updated" {
		slices.SortStableFunc(pulls, func(a, b *Pull) int { return a.updatedAt.Compare(b.updatedAt) })
	}
	if r.query("direction") != "asc" {
		slices.Reverse(pulls)
	}
	return paged(r, pulls, (*Pull).json)
}

func getPull(_ *request, p *Pull) Reply { return ok(p.json()) }

func listReviews(r *request, p *Pull) Reply { return paged(r, p.reviews, p.reviewJSON) }

func listEvents(r *request, p *Pull) Reply {
	return paged(r, p.labelEvents, func(e labelEvent) object {
		return object{
			"id": e.id, "node_id": nodeID(e.id), "url": fmt.Sprintf("%s/issues/events/%d", r.repo.apiURL(), e.id),
			"event": e.action, "label": object{"name": e.label, "color": "ededed"}, "actor": r.repo.s.actorJSON(e.user),
			"created_at": stamp(e.at), "commit_id": nil, "commit_url": nil, "performed_via_github_app": nil,
		}
	})
}

func listPullFiles(r *request, p *Pull) Reply {
	commits := p.baseTip() + "..." + p.head
	out, err := r.repo.git.run(nil, "diff", "--raw", "-z", "--no-abbrev", "--find-renames", commits, "--")
	if err != nil {
		return broken(err)
	}
	statuses := map[byte]string{'A': "added", 'D': "removed", 'M': "modified", 'R': "renamed", 'T': "changed"}
	var files []object
	for rest := strings.Split(out, "\x00"); len(rest) > 1 && len(files) < maxListedFiles; rest = rest[2:] {
		meta := strings.Fields(rest[0])
		file := object{"sha": meta[3], "status": statuses[meta[4][0]]}
		if file["status"] == "renamed" {
			file["previous_filename"], rest = rest[1], rest[1:]
		}
		file["filename"] = rest[1]
		set(file, 0, "additions deletions changes")
		set(file, r.repo.htmlURL()+"/blob/"+p.head+"/"+url.PathEscape(rest[1]), "blob_url raw_url contents_url")
		files = append(files, file)
	}
	return paged(r, files, func(file object) object { return file })
}
