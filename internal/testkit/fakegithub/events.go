package fakegithub

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxPayloadBytes is the size over which GitHub sends no webhook at all.
const maxPayloadBytes = 25 << 20

// maxPushedCommits keeps push payloads cheap. GitHub's own stop at 2,048.
const maxPushedCommits = 20

func (i *Installation) send(event, sender string, repository int64, payload object) {
	payload["sender"] = i.s.userJSON(sender)
	action, _ := payload["action"].(string)
	d := Delivery{
		GUID:  fmt.Sprintf("%08x-0000-4000-8000-%012x", i.createdAt.Unix(), i.s.newID()),
		Event: event, Action: action, Installation: i.ID, Repository: repository, Payload: encode(payload),
	}
	if len(d.Payload) <= maxPayloadBytes {
		i.s.outbox.add(d)
	}
}

// subscribed reports whether the App hears of an event in the repository.
func (r *Repo) subscribed(event string) bool {
	i, needed := r.installation, permissionFor(event)
	if i == nil || i.suspended() || i.permissions[needed] == "" {
		return false
	}
	return slices.Contains(r.s.app.Events, event) || needed == "checks" && i.permissions[needed] == "write"
}

func (r *Repo) announce(event, sender string, payload object) {
	if !r.subscribed(event) {
		return
	}
	payload["repository"] = r.json()
	payload["installation"] = object{"id": r.installation.ID, "node_id": nodeID(r.installation.ID)}
	r.installation.send(event, sender, r.ID, payload)
}

// announce sends a pull_request event, and marks the pull request as updated.
func (p *Pull) announce(action, sender string, extra object) {
	p.updatedAt = p.repo.s.now()
	payload := object{"action": action, "number": p.Number, "pull_request": p.json()}
	maps.Copy(payload, extra)
	p.repo.announce("pull_request", sender, payload)
}

// announcePush must run before the branch moves on disk, to tell which commits are new.
func (r *Repo) announcePush(branch, before, after, pusher string) error {
	if !r.subscribed("push") {
		return nil
	}
	payload := object{
		"ref": "refs/heads/" + branch, "before": cmp.Or(before, noCommit), "after": cmp.Or(after, noCommit),
		"created": before == "", "deleted": after == "", "forced": false, "base_ref": nil,
		"compare": r.htmlURL() + "/compare", "pusher": object{"name": pusher, "email": r.s.email(pusher)},
		"commits": []object{}, "head_commit": nil,
	}
	if after != "" {
		limit := fmt.Sprint("--max-count=", maxPushedCommits)
		added, err := r.git.log(limit, after, "--not", cmp.Or(before, "--branches"))
		if err != nil {
			return err
		}
		head, err := r.git.describe(after)
		if err != nil {
			return err
		}
		commits := []object{}
		for _, c := range added {
			commits = append(commits, r.pushedCommitJSON(c))
		}
		payload["commits"], payload["head_commit"] = commits, r.pushedCommitJSON(head)
		payload["forced"] = before != "" && !slices.Contains(head.Parents, before) && !r.git.isAncestor(before, after)
	}
	r.announce("push", pusher, payload)
	return nil
}

func (r *Repo) pushedCommitJSON(c CommitInfo) object {
	fields := simpleCommitJSON(c)
	fields["distinct"], fields["url"] = true, r.htmlURL()+"/commit/"+c.SHA
	for key, statuses := range map[string]string{"added": "A", "removed": "D", "modified": "MT"} {
		paths := []string{}
		for _, path := range slices.Sorted(maps.Keys(c.Changes)) {
			if strings.Contains(statuses, c.Changes[path]) {
				paths = append(paths, path)
			}
		}
		fields[key] = paths
	}
	return fields
}
