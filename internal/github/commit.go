package github

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	gogithub "github.com/google/go-github/v60/github"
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

type commitRequest struct {
	Query     string                 `json:"query"`
	Variables map[string]commitInput `json:"variables"`
}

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
	ctx = r.caller.begin(ctx, graphQLOperation)
	// The request is raw because go-github has no GraphQL, and REST cannot insist on the branch's head.
	request := commitRequest{Query: commitMutation, Variables: map[string]commitInput{"input": input}}
	result, _, err := raw[commitResult](ctx, r.client, http.MethodPost, r.app.host.GraphQL, request)
	return result.Data.Created.Commit.OID, explain(ctx, err)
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

// commitFailure reads the errors that GraphQL sends with status 200.
func commitFailure(header http.Header, body []byte) error {
	var c commitResult
	if err := json.Unmarshal(body, &c); err != nil {
		return err
	}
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
	sha, err := r.createRootCommit(ctx, change)
	if err != nil {
		return "", reclassify(err, ErrRefused)
	}
	ctx = r.begin(ctx, "POST", "git/refs")
	ref := &gogithub.Reference{Ref: new("refs/heads/" + change.Branch), Object: &gogithub.GitObject{SHA: &sha}}
	_, _, err = r.client.Git.CreateRef(ctx, r.owner, r.name, ref)
	failed, answered := errors.AsType[*Error](err)
	switch {
	case err == nil:
		return sha, nil
	case answered && mentions(failed.Message, "already exists"):
		return "", reclassify(failed, ErrStaleHead)
	default:
		return "", reclassify(explain(ctx, err), ErrRefused)
	}
}

func (r *Repo) createRootCommit(ctx context.Context, change Change) (string, error) {
	entries := convert(slices.Sorted(maps.Keys(change.Write)), func(path string) *gogithub.TreeEntry {
		content := string(change.Write[path])
		return &gogithub.TreeEntry{Path: &path, Mode: new("100644"), Type: new("blob"), Content: &content}
	})
	ctx = r.begin(ctx, "POST", "git/trees")
	tree, _, err := r.client.Git.CreateTree(ctx, r.owner, r.name, "", entries)
	if err != nil {
		return "", explain(ctx, err)
	}
	ctx = r.begin(ctx, "POST", "git/commits")
	// With no author or committer given, GitHub signs the commit.
	root := &gogithub.Commit{Message: &change.Message, Tree: tree}
	created, _, err := r.client.Git.CreateCommit(ctx, r.owner, r.name, root, nil)
	return created.GetSHA(), explain(ctx, err)
}
