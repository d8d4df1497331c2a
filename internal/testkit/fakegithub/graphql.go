package fakegithub

import (
	"fmt"
	"slices"
	"strings"
)

// commitInput is GitHub's CreateCommitOnBranchInput.
type commitInput struct {
	Branch          struct{ RepositoryNameWithOwner, BranchName string }
	ExpectedHeadOid string
	Message         struct{ Headline, Body string }
	FileChanges     struct {
		Additions []struct {
			Path     string
			Contents []byte
		}
		Deletions []struct{ Path string }
	}
}

// graphQLFailure has status 200, as all of GraphQL's do.
func graphQLFailure(kind, message string) Reply {
	const field = "createCommitOnBranch"
	return ok(object{
		"data":   object{field: nil},
		"errors": []object{{"type": kind, "message": message, "path": []string{field}}},
	})
}

// graphQL serves one mutation, createCommitOnBranch(input: $input) { commit { oid } }.
func (s *Server) graphQL(r *request) Reply {
	var sent struct {
		Query     string
		Variables struct{ Input commitInput }
	}
	if !r.decode(&sent) {
		return badJSON()
	}
	if !strings.Contains(sent.Query, "createCommitOnBranch(input: $input)") {
		return ok(object{"errors": []object{{"message": "The stand-in serves only createCommitOnBranch."}}})
	}
	input := sent.Variables.Input
	repo, branch := s.repoNamed(input.Branch.RepositoryNameWithOwner), input.Branch.BranchName
	change, paths := input.commit()
	switch {
	case !r.token.covers(repo):
		const message = "Could not resolve to a Repository with the name '%s'."
		return graphQLFailure("NOT_FOUND", fmt.Sprintf(message, input.Branch.RepositoryNameWithOwner))
	case !mayWrite(r.token, paths) || repo.archived:
		return graphQLFailure("FORBIDDEN", notPermittedMessage)
	case repo.branches[branch] == "":
		return graphQLFailure("NOT_FOUND", "Branch not found")
	case repo.branches[branch] != input.ExpectedHeadOid:
		const message = "Expected branch to point to %q but it did not. Pull and try again."
		return graphQLFailure("STALE_DATA", fmt.Sprintf(message, input.ExpectedHeadOid))
	case repo.locked(branch) != "":
		return graphQLFailure("FORBIDDEN", "Protected branch update failed. "+repo.locked(branch))
	}
	if fault := repo.faultIn(change, paths, input.ExpectedHeadOid); fault != "" {
		return graphQLFailure("UNPROCESSABLE", fault)
	}
	return repo.commitAsApp(branch, change)
}

func (in commitInput) commit() (change Commit, paths []string) {
	message := strings.TrimSpace(in.Message.Headline + "\n\n" + in.Message.Body)
	change = Commit{Author: Bot, Message: message, Files: Files{}}
	for _, added := range in.FileChanges.Additions {
		change.Files[added.Path], paths = string(added.Contents), append(paths, added.Path)
	}
	for _, deleted := range in.FileChanges.Deletions {
		change.Delete, paths = append(change.Delete, deleted.Path), append(paths, deleted.Path)
	}
	return change, paths
}

// faultIn says why GitHub would not process a change, if it would not.
func (r *Repo) faultIn(change Commit, paths []string, parent string) string {
	if change.Message == "" {
		return "A commit needs a headline."
	}
	for i, path := range paths {
		if !validPath(path) || slices.Contains(paths[:i], path) {
			return fmt.Sprintf("The path %q is malformed or given twice.", path)
		}
	}
	for _, path := range change.Delete {
		if found, _ := r.git.read(parent, path); found.kind != "blob" {
			return fmt.Sprintf("A path was requested for deletion which does not exist as of commit oid `%s`", parent)
		}
	}
	return ""
}

func (r *Repo) commitAsApp(branch string, change Commit) Reply {
	sha, err := r.commit(change, r.branches[branch])
	if err == nil {
		r.signed[sha] = true
		err = r.move(branch, sha, Bot)
	}
	if err != nil {
		return broken(err)
	}
	return ok(object{"data": object{"createCommitOnBranch": object{"commit": object{"oid": sha}}}})
}
