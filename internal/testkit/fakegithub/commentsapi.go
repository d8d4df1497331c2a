package fakegithub

import (
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

const maxCommentRunes = 65536

func onComment(serve func(*request, *comment) Reply) func(*request) Reply {
	return func(r *request) Reply {
		c := r.repo.comment(r.number("id"))
		switch {
		case c == nil:
			return notFound()
		case c.pull == nil && !r.token.allows("issues:write"):
			return notPermitted()
		}
		return serve(r, c)
	}
}

func listComments(r *request, p *Pull) Reply { return paged(r, p.comments(), (*comment).json) }

func listRepoComments(r *request) Reply {
	since, err := time.Parse(time.RFC3339, r.query("since"))
	if err != nil && r.query("since") != "" {
		return invalid("The since parameter needs to be in ISO 8601 format")
	}
	older := func(c *comment) bool { return c.updatedAt.Before(since) }
	comments := slices.DeleteFunc(slices.Clone(r.repo.comments), older)
	if r.query("sort") == "updated" {
		slices.SortStableFunc(comments, func(a, b *comment) int { return a.updatedAt.Compare(b.updatedAt) })
	}
	if r.query("sort") != "" && r.query("direction") != "asc" {
		slices.Reverse(comments)
	}
	return paged(r, comments, (*comment).json)
}

func withCommentBody(r *request, serve func(body string) Reply) Reply {
	var sent struct {
		Body string `json:"body"`
	}
	switch {
	case !r.decode(&sent):
		return badJSON()
	case strings.TrimSpace(sent.Body) == "":
		return invalid("Body cannot be blank")
	case utf8.RuneCountInString(sent.Body) > maxCommentRunes:
		return invalid("Body is too long (maximum is 65536 characters)")
	}
	return serve(sent.Body)
}

func createComment(r *request, p *Pull) Reply {
	return withCommentBody(r, func(body string) Reply {
		return reply(http.StatusCreated, r.repo.addComment(p.Number, p, Bot, body).json())
	})
}

func editComment(r *request, c *comment) Reply {
	return withCommentBody(r, func(body string) Reply {
		c.edit(Bot, body)
		return ok(c.json())
	})
}

func deleteComment(_ *request, c *comment) Reply {
	c.delete(Bot)
	return Reply{Status: http.StatusNoContent, Header: http.Header{}}
}

func react(r *request, c *comment) Reply {
	var sent struct {
		Content string `json:"content"`
	}
	if !r.decode(&sent) || !slices.Contains(strings.Fields(reactionNames), sent.Content) {
		return invalid("content is not a reaction")
	}
	status, s := http.StatusOK, r.repo.s
	if !slices.Contains(c.Reactions, sent.Content) {
		status, c.Reactions = http.StatusCreated, append(c.Reactions, sent.Content)
	}
	return reply(status, object{
		"id": c.ID, "node_id": nodeID(c.ID), "user": s.userJSON(Bot),
		"content": sent.Content, "created_at": stamp(s.now()),
	})
}
