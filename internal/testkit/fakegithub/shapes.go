package fakegithub

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"time"
)

// registeredAt is when the App and every account were created.
const registeredAt = "2020-01-01T00:00:00Z"

func nodeID(id int64) string { return fmt.Sprint("N_", id) }

// stamp is null for the zero time.
func stamp(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC().Format(time.RFC3339))
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// addURLs adds a field such as hooks_url for each of some space-separated names.
func addURLs(fields object, base, names string) {
	for name := range strings.FieldsSeq(names) {
		fields[name+"_url"] = base + "/" + name
	}
}

// set gives one value to each of some space-separated fields.
func set(fields object, value any, names string) {
	for name := range strings.FieldsSeq(names) {
		fields[name] = value
	}
}

func (s *Server) email(login string) string {
	return fmt.Sprintf("%d+%s@users.noreply.127.0.0.1", s.accountID(login), login)
}

func (s *Server) userJSON(login string) object {
	id, api := s.accountID(login), s.URL+restRoot+"/users/"+url.QueryEscape(login)
	fields := object{
		"id": id, "node_id": nodeID(id), "login": login, "type": "User", "site_admin": false, "gravatar_id": "",
		"url": api, "html_url": s.URL + "/" + url.QueryEscape(login),
	}
	if strings.HasSuffix(login, "[bot]") {
		fields["type"] = "Bot"
	}
	addURLs(fields, api,
		"avatar events followers following gists organizations received_events repos starred subscriptions")
	return fields
}

// actorJSON is null for a deleted account.
func (s *Server) actorJSON(login string) object {
	if login == Ghost {
		return nil
	}
	return s.userJSON(login)
}

func (s *Server) organizationJSON(login string) object {
	fields := s.userJSON(login)
	fields["type"] = "Organization"
	return fields
}

func (s *Server) appJSON() object {
	return object{
		"id": appID, "node_id": nodeID(appID), "slug": appSlug, "name": s.app.Name, "description": nil,
		"owner": s.userJSON(Maintainer), "external_url": s.URL, "html_url": s.URL + "/apps/" + appSlug,
		"created_at": registeredAt, "updated_at": registeredAt,
		"permissions": s.app.Permissions, "events": append([]string{}, s.app.Events...),
	}
}

func (i *Installation) json() object {
	s, account := i.s, i.s.organizationJSON(i.Owner)
	// GitHub's description wants an account to have the fields of an enterprise too.
	set(account, i.Owner, "name slug")
	set(account, registeredAt, "created_at updated_at")
	fields := object{
		"id": i.ID, "app_id": appID, "app_slug": appSlug,
		"account": account, "target_id": s.accountID(i.Owner), "target_type": "Organization",
		"repository_selection": "selected", "single_file_name": nil,
		"permissions": i.permissions, "events": append([]string{}, s.app.Events...),
		"html_url":   fmt.Sprintf("%s/organizations/%s/settings/installations/%d", s.URL, i.Owner, i.ID),
		"created_at": stamp(i.createdAt), "updated_at": stamp(i.createdAt),
		"suspended_at": stamp(i.suspendedAt), "suspended_by": nil,
	}
	if i.suspended() {
		fields["suspended_by"] = s.userJSON(Maintainer)
	}
	addURLs(fields, fmt.Sprintf("%s%s/app/installations/%d", s.URL, restRoot, i.ID), "access_tokens repositories")
	return fields
}

func (r *Repo) apiURL() string { return r.s.URL + restRoot + "/repos/" + r.fullName() }

func (r *Repo) htmlURL() string { return r.s.URL + "/" + r.fullName() }

func (r *Repo) briefJSON() object {
	return object{"id": r.ID, "node_id": nodeID(r.ID), "name": r.name, "full_name": r.fullName(), "private": false}
}

func (r *Repo) json() object {
	fields := r.briefJSON()
	fields["owner"] = r.s.organizationJSON(r.owner)
	fields["fork"] = r.parent != nil
	if r.parent != nil {
		fields["owner"] = r.s.userJSON(r.owner)
	}
	fields["url"], fields["default_branch"], fields["visibility"] = r.apiURL(), DefaultBranch, "public"
	fields["archived"], fields["web_commit_signoff_required"], fields["topics"] = r.archived, r.signoff, []string{}
	// A multi-select property, which go-github's Repository cannot decode.
	fields["custom_properties"] = object{"teams": []string{"storage", "platform"}}
	set(fields, r.htmlURL(), "html_url svn_url")
	set(fields, r.htmlURL()+".git", "clone_url git_url ssh_url")
	set(fields, stamp(r.createdAt), "created_at updated_at")
	fields["pushed_at"] = stamp(cmp.Or(r.pushedAt, r.createdAt))
	set(fields, r.open, "open_issues open_issues_count")
	set(fields, nil, "description homepage language license mirror_url")
	set(fields, false, "disabled has_downloads has_issues has_projects has_wiki has_pages has_discussions")
	set(fields, 0, "size forks forks_count stargazers_count watchers watchers_count")
	addURLs(fields, r.apiURL(), `archive assignees blobs branches collaborators comments commits compare contents
		contributors deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events
		issues keys labels languages merges milestones notifications pulls releases stargazers statuses subscribers
		subscription tags teams trees`)
	return fields
}

func (r *Repo) association(login string) string {
	if r.roles[login] == "" {
		return "NONE"
	}
	return "COLLABORATOR"
}

func (r *Repo) labelJSON(name string) object {
	return object{
		"id": r.ID, "node_id": nodeID(r.ID), "url": r.apiURL() + "/labels/" + url.QueryEscape(name), "name": name,
		"color": "ededed", "default": false, "description": "", "archived_at": nil, "archived_by": nil,
	}
}

func (p *Pull) apiURL() string { return fmt.Sprintf("%s/pulls/%d", p.repo.apiURL(), p.Number) }

func (p *Pull) htmlURL() string { return fmt.Sprintf("%s/pull/%d", p.repo.htmlURL(), p.Number) }

func (p *Pull) state() string {
	if p.isOpen() {
		return "open"
	}
	return "closed"
}

// json serves lists, single replies and webhooks alike. Its counts of changes are all zero.
func (p *Pull) json() object {
	r, labels, links := p.repo, []object{}, object{}
	for _, name := range p.labels {
		labels = append(labels, r.labelJSON(name))
	}
	set(links, object{"href": p.apiURL()}, "self html issue comments commits statuses review_comment review_comments")
	fields := object{
		"id": p.id, "node_id": nodeID(p.id), "number": p.Number,
		"url": p.apiURL(), "html_url": p.htmlURL(), "_links": links,
		"state": p.state(), "draft": p.draft, "title": p.title, "body": orNull(p.body), "labels": labels,
		"user": r.s.userJSON(p.Author), "author_association": r.association(p.Author),
		"head": p.sideJSON(p.headRepo, p.Branch, p.head), "base": p.sideJSON(r, p.base, p.baseSHA),
		"created_at": stamp(p.createdAt), "updated_at": stamp(p.updatedAt), "closed_at": stamp(p.closedAt),
		"merged": p.mergeSHA != "", "merge_commit_sha": orNull(p.mergeSHA), "mergeable_state": "unknown",
	}
	set(fields, nil, "assignee milestone auto_merge active_lock_reason mergeable merged_by merged_at")
	set(fields, []object{}, "assignees requested_reviewers requested_teams")
	set(fields, false, "locked maintainer_can_modify")
	set(fields, 0, "additions deletions changed_files commits comments review_comments")
	addURLs(fields, p.apiURL(), "diff patch issue comments commits statuses review_comment review_comments")
	if p.stack != nil {
		fields["stack"] = p.stackJSON()
	}
	if p.mergeSHA != "" {
		fields["merged_at"], fields["merged_by"] = stamp(p.closedAt), r.s.userJSON(Maintainer)
	}
	return fields
}

func (p *Pull) sideJSON(r *Repo, branch, sha string) object {
	if r == nil {
		return object{
			"label": p.Author + ":" + branch, "ref": branch, "sha": sha,
			"user": p.repo.s.userJSON(p.Author), "repo": nil,
		}
	}
	repo := r.json()
	return object{"label": r.owner + ":" + branch, "ref": branch, "sha": sha, "user": repo["owner"], "repo": repo}
}

func (p *Pull) reviewJSON(r *review) object {
	return object{
		"id": r.id, "node_id": nodeID(r.id), "user": p.repo.s.userJSON(r.user), "body": "", "state": r.verdict,
		"commit_id": r.sha, "submitted_at": stamp(r.at), "author_association": p.repo.association(r.user),
		"html_url": p.htmlURL(), "pull_request_url": p.apiURL(),
		"_links": object{"html": object{"href": p.htmlURL()}, "pull_request": object{"href": p.apiURL()}},
	}
}

func signatureJSON(c CommitInfo) object {
	return object{"name": c.Author, "email": cmp.Or(c.email, "unknown@example.com"), "date": stamp(c.date)}
}

func simpleCommitJSON(c CommitInfo) object {
	return object{
		"id": c.SHA, "tree_id": c.tree, "message": c.Message, "timestamp": stamp(c.date),
		"author": signatureJSON(c), "committer": signatureJSON(c),
	}
}

func (r *Repo) gitCommitJSON(c CommitInfo) object {
	link := func(sha string) object {
		return object{"sha": sha, "url": r.apiURL() + "/git/commits/" + sha, "html_url": r.htmlURL() + "/commit/" + sha}
	}
	parents := []object{}
	for _, parent := range c.Parents {
		parents = append(parents, link(parent))
	}
	verification := object{"verified": r.signed[c.SHA], "reason": "unsigned"}
	if r.signed[c.SHA] {
		verification["reason"] = "valid"
	}
	set(verification, nil, "signature payload verified_at")
	fields := link(c.SHA)
	fields["node_id"], fields["message"], fields["comment_count"] = "C_"+c.SHA, c.Message, 0
	fields["tree"] = object{"sha": c.tree, "url": r.apiURL() + "/git/trees/" + c.tree}
	fields["parents"], fields["verification"] = parents, verification
	set(fields, signatureJSON(c), "author committer")
	return fields
}
