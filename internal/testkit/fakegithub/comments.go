package fakegithub

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Comment is a comment as it stands.
type Comment struct {
	ID     int64
	Author string
	Body   string
	// Reactions are the App's, such as "eyes".
	Reactions []string
	Edits     int
}

type comment struct {
	Comment
	repo                 *Repo
	number               int
	pull                 *Pull // Nil on a plain issue.
	createdAt, updatedAt time.Time
}

// Comment writes a comment as a person, or as another App, and returns its id.
func (p *Pull) Comment(login, body string) int64 {
	defer p.repo.s.lock()()
	return p.repo.addComment(p.Number, p, login, body).ID
}

// CommentOnIssue opens a plain issue and comments on it.
func (r *Repo) CommentOnIssue(login, body string) int64 {
	defer r.s.lock()()
	r.lastNumber++
	return r.addComment(r.lastNumber, nil, login, body).ID
}

// EditComment changes a comment as its author or, if it is the App's, as the maintainer.
func (p *Pull) EditComment(id int64, body string) {
	defer p.repo.s.lock()()
	c := p.repo.mustComment(id)
	c.edit(c.editor(), body)
}

// DeleteComment deletes a comment.
func (p *Pull) DeleteComment(id int64) {
	defer p.repo.s.lock()()
	c := p.repo.mustComment(id)
	c.delete(c.editor())
}

// Comments returns the pull request's comments, oldest first.
func (p *Pull) Comments() []Comment {
	defer p.repo.s.lock()()
	var comments []Comment
	for _, c := range p.comments() {
		comments = append(comments, c.Comment)
	}
	return comments
}

// BotComments returns those of Comments that the App wrote.
func (p *Pull) BotComments() []Comment {
	return slices.DeleteFunc(p.Comments(), func(c Comment) bool { return c.Author != Bot })
}

// Reactions returns the App's reactions to a comment.
func (p *Pull) Reactions(id int64) []string {
	defer p.repo.s.lock()()
	return slices.Clone(p.repo.mustComment(id).Reactions)
}

func (p *Pull) comments() []*comment {
	return slices.DeleteFunc(slices.Clone(p.repo.comments), func(c *comment) bool { return c.pull != p })
}

func (r *Repo) comment(id int64) *comment {
	if i := slices.IndexFunc(r.comments, func(c *comment) bool { return c.ID == id }); i >= 0 {
		return r.comments[i]
	}
	return nil
}

func (r *Repo) mustComment(id int64) *comment {
	c := r.comment(id)
	if c == nil {
		r.s.fatalf("%s has no comment %d", r.fullName(), id)
	}
	return c
}

func (r *Repo) addComment(number int, p *Pull, login, body string) *comment {
	c := &comment{
		Comment: Comment{ID: r.s.newID(), Author: login, Body: body},
		repo:    r, number: number, pull: p, createdAt: r.s.now(), updatedAt: r.s.now(),
	}
	r.comments = append(r.comments, c)
	c.announce(login, object{"action": "created"})
	return c
}

func (c *comment) editor() string {
	if c.Author == Bot {
		return Maintainer
	}
	return c.Author
}

func (c *comment) edit(by, body string) {
	changes := object{"body": object{"from": c.Body}}
	c.Body, c.updatedAt = body, c.repo.s.now()
	c.Edits++
	c.announce(by, object{"action": "edited", "changes": changes})
}

func (c *comment) delete(by string) {
	c.repo.comments = slices.DeleteFunc(c.repo.comments, func(other *comment) bool { return other == c })
	c.announce(by, object{"action": "deleted"})
}

func (c *comment) announce(sender string, payload object) {
	if c.pull != nil {
		c.pull.updatedAt = c.repo.s.now()
	}
	payload["comment"], payload["issue"] = c.json(), c.issueJSON()
	c.repo.announce("issue_comment", sender, payload)
}

func (c *comment) issueURL() string { return fmt.Sprintf("%s/issues/%d", c.repo.apiURL(), c.number) }

func (c *comment) pageURL() string {
	if c.pull != nil {
		return c.pull.htmlURL()
	}
	return fmt.Sprintf("%s/issues/%d", c.repo.htmlURL(), c.number)
}

func (c *comment) json() object {
	r, url := c.repo, fmt.Sprintf("%s/issues/comments/%d", c.repo.apiURL(), c.ID)
	fields := object{
		"id": c.ID, "node_id": nodeID(c.ID), "url": url, "issue_url": c.issueURL(),
		"html_url": fmt.Sprintf("%s#issuecomment-%d", c.pageURL(), c.ID),
		"body":     c.Body, "user": r.s.userJSON(c.Author), "author_association": r.association(c.Author),
		"created_at": stamp(c.createdAt), "updated_at": stamp(c.updatedAt),
		"reactions": reactionsJSON(url, c.Reactions), "performed_via_github_app": nil,
	}
	if c.Author == Bot {
		fields["performed_via_github_app"] = r.s.appJSON()
	}
	return fields
}

// issueJSON is what the comment is on. Even for a pull request, it has no head commit.
func (c *comment) issueJSON() object {
	r, url := c.repo, c.issueURL()
	fields := object{
		"id": r.ID<<20 + int64(c.number), "node_id": nodeID(r.ID<<20 + int64(c.number)), "number": c.number,
		"url": url, "html_url": c.pageURL(), "repository_url": r.apiURL(),
		"title": "An issue", "body": nil, "user": r.s.userJSON(c.Author), "author_association": "NONE",
		"state": "open", "locked": false, "labels": []object{}, "comments": 1, "reactions": reactionsJSON(url, nil),
		"created_at": stamp(c.createdAt), "updated_at": stamp(c.updatedAt), "closed_at": nil,
		"assignee": nil, "assignees": []object{}, "milestone": nil, "active_lock_reason": nil,
	}
	addURLs(fields, url, "labels comments events")
	if c.pull == nil {
		return fields
	}
	pull := c.pull.json()
	const sharedFields = "title body user author_association state draft labels created_at updated_at closed_at"
	for shared := range strings.FieldsSeq(sharedFields) {
		fields[shared] = pull[shared]
	}
	fields["pull_request"] = object{
		"url": pull["url"], "html_url": pull["html_url"], "diff_url": pull["diff_url"], "patch_url": pull["patch_url"],
	}
	return fields
}

const reactionNames = "+1 -1 laugh confused heart hooray rocket eyes"

func reactionsJSON(url string, reactions []string) object {
	fields := object{"url": url + "/reactions", "total_count": len(reactions)}
	for name := range strings.FieldsSeq(reactionNames) {
		fields[name] = 0
	}
	for _, name := range reactions {
		fields[name] = 1
	}
	return fields
}
