package github

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// Change is one commit to make on a branch.
type Change struct {
	Branch string
	// Parent is the commit that the branch must be at. CreateOrphanBranch ignores it.
	Parent string
	// Message is a subject line, then optionally a blank line and a body.
	Message string
	// Write maps paths to their new contents.
	Write  map[string][]byte
	Delete []string
}

const commitMutation = `mutation($input: CreateCommitOnBranchInput!) {
  createCommitOnBranch(input: $input) { commit { oid } }
}`

type commitInput struct {
	Branch struct {
		Repository string `json:"repositoryNameWithOwner"`
		Name       string `json:"branchName"`
	} `json:"branch"`
	ExpectedHead string `json:"expectedHeadOid"`
	Message      struct {
		Headline string `json:"headline"`
		Body     string `json:"body,omitempty"`
	} `json:"message"`
	FileChanges struct {
		Additions []fileAddition `json:"additions,omitempty"`
		Deletions []fileDeletion `json:"deletions,omitempty"`
	} `json:"fileChanges"`
}

type fileAddition struct {
	Path     string `json:"path"`
	Contents []byte `json:"contents"`
}

type fileDeletion struct {
	Path string `json:"path"`
}

// Commit adds a commit, signed by GitHub, to a branch that is still at change.Parent, and
// returns its id. The error is ErrStaleHead where the branch has moved, ErrRefused where a
// rule or the merge queue locks it, and ErrNotFound where it is gone. After any other error
// the commit may exist all the same.
func (r *Repo) Commit(ctx context.Context, change Change) (string, error) {
	var input commitInput
	input.Branch.Repository, input.Branch.Name, input.ExpectedHead = r.FullName, change.Branch, change.Parent
	headline, body, _ := strings.Cut(change.Message, "\n")
	input.Message.Headline, input.Message.Body = headline, strings.TrimSpace(body)
	for _, path := range slices.Sorted(maps.Keys(change.Write)) {
		// A nil slice would be sent as null.
		contents := append([]byte{}, change.Write[path]...)
		input.FileChanges.Additions = append(input.FileChanges.Additions, fileAddition{Path: path, Contents: contents})
	}
	for _, path := range change.Delete {
		input.FileChanges.Deletions = append(input.FileChanges.Deletions, fileDeletion{Path: path})
	}
	var result commitResult
	_, err := r.caller.do(ctx, request{
		operation: graphQLOperation,
		method:    http.MethodPost,
		url:       r.caller.host.GraphQL,
		body:      map[string]any{"query": commitMutation, "variables": map[string]commitInput{"input": input}},
		result:    &result,
		inspect:   result.failure,
	})
	return result.Data.Created.Commit.OID, err
}

const graphQLOperation = "POST /graphql"

type commitResult struct {
	Data struct {
		Created struct {
			Commit struct {
				OID string `json:"oid"`
			} `json:"commit"`
		} `json:"createCommitOnBranch"`
	} `json:"data"`
	Errors []struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	} `json:"errors"`
}

// failure reads the errors that GraphQL sends with status 200.
func (c *commitResult) failure(header http.Header) error {
	if c.Data.Created.Commit.OID != "" {
		return nil
	}
	e := &Error{Operation: graphQLOperation, Status: http.StatusOK, Message: "the reply names no commit"}
	if len(c.Errors) == 0 {
		return e
	}
	e.Message = strings.Join(strings.Fields(c.Errors[0].Message), " ")
	switch kind := c.Errors[0].Type; {
	case kind == "STALE_DATA", mentions(e.Message, "expected branch to point to"):
		e.kind = ErrStaleHead
	case strings.HasPrefix(kind, "RATE_LIMIT"):
		e.kind = &RateLimitError{Wait: waitAfter(header)}
	case kind == "NOT_FOUND":
		e.kind = ErrNotFound
	case kind == "FORBIDDEN", kind == "UNPROCESSABLE", strings.HasSuffix(kind, "_VIOLATION"),
		mentions(e.Message, "protected branch"), mentions(e.Message, "rule violation"):
		e.kind = ErrRefused
	}
	return e
}

// CreateOrphanBranch starts a branch with no history, holding the text files of change.Write,
// and returns its commit's id. The error is ErrStaleHead where the branch exists already, and
// ErrRefused where a rule forbids it.
func (r *Repo) CreateOrphanBranch(ctx context.Context, change Change) (string, error) {
	var entries []map[string]string
	for _, path := range slices.Sorted(maps.Keys(change.Write)) {
		entries = append(entries, map[string]string{
			"path": path, "mode": "100644", "type": "blob", "content": string(change.Write[path]),
		})
	}
	var tree, commit gitObject
	newTree := map[string][]map[string]string{"tree": entries}
	if err := r.caller.write(ctx, http.MethodPost, r.at("git/trees"), newTree, &tree); err != nil {
		return "", reclassify(err, ErrRefused)
	}
	// With no author or committer given, GitHub signs the commit.
	newCommit := map[string]any{"message": change.Message, "tree": tree.SHA, "parents": []string{}}
	if err := r.caller.write(ctx, http.MethodPost, r.at("git/commits"), newCommit, &commit); err != nil {
		return "", reclassify(err, ErrRefused)
	}
	newRef := map[string]string{"ref": "refs/heads/" + change.Branch, "sha": commit.SHA}
	err := r.caller.write(ctx, http.MethodPost, r.at("git/refs"), newRef, nil)
	var failed *Error
	switch {
	case err == nil:
		return commit.SHA, nil
	case errors.As(err, &failed) && mentions(failed.Message, "already exists"):
		return "", reclassify(err, ErrStaleHead)
	default:
		return "", reclassify(err, ErrRefused)
	}
}
