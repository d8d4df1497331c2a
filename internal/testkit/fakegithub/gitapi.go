package fakegithub

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
)

// maxInlineBytes is the largest file that the contents API returns.
const maxInlineBytes = 1 << 20

func getFile(r *request) Reply {
	name := r.PathValue("path")
	found, err := r.repo.git.read(r.repo.resolve(cmp.Or(r.query("ref"), DefaultBranch)), name)
	switch {
	case err != nil:
		return broken(err)
	case found.kind == "tree":
		// A folder is an array. The stand-in leaves out its entries.
		return ok([]object{})
	case found.kind != "blob":
		return notFound()
	}
	address, links := r.repo.apiURL()+"/contents/"+url.PathEscape(name), object{}
	set(links, address, "git html self")
	fields := object{
		"type": "file", "name": path.Base(name), "path": name, "sha": found.id, "size": len(found.content),
		"encoding": "none", "content": "", "_links": links,
	}
	set(fields, address, "url git_url html_url download_url")
	if len(found.content) <= maxInlineBytes {
		fields["encoding"], fields["content"] = "base64", wrappedBase64(found.content)
	}
	return ok(fields)
}

// wrappedBase64 breaks lines as GitHub does.
func wrappedBase64(content string) string {
	var wrapped strings.Builder
	for line := range slices.Chunk([]byte(content), 45) {
		wrapped.WriteString(base64.StdEncoding.EncodeToString(line) + "\n")
	}
	return wrapped.String()
}

func (r *Repo) refJSON(branch string) object {
	sha := r.branches[branch]
	return object{
		"ref": "refs/heads/" + branch, "node_id": "R_" + sha,
		"url":    r.apiURL() + "/git/refs/heads/" + url.PathEscape(branch),
		"object": object{"type": "commit", "sha": sha, "url": r.apiURL() + "/git/commits/" + sha},
	}
}

func getRef(r *request) Reply {
	branch, isBranch := strings.CutPrefix(r.PathValue("ref"), "heads/")
	if !isBranch || r.repo.branches[branch] == "" {
		return notFound()
	}
	return ok(r.repo.refJSON(branch))
}

func listRefs(r *request) Reply {
	refs := []object{}
	for _, branch := range slices.Sorted(maps.Keys(r.repo.branches)) {
		if strings.HasPrefix("heads/"+branch, r.PathValue("ref")) {
			refs = append(refs, r.repo.refJSON(branch))
		}
	}
	return ok(refs)
}

func createTree(r *request) Reply {
	var sent struct {
		BaseTree string `json:"base_tree"`
		Tree     []struct{ Path, Mode, Type, Content string }
	}
	if !r.decode(&sent) {
		return badJSON()
	}
	files := Files{}
	for _, entry := range sent.Tree {
		if !validPath(entry.Path) || entry.Mode != "100644" || entry.Type != "blob" {
			return invalid("tree.path is malformed, or the entry is not a plain file")
		}
		files[entry.Path] = entry.Content
	}
	if len(files) == 0 {
		return invalid("Invalid tree info")
	}
	if !mayWrite(r.token, slices.Collect(maps.Keys(files))) {
		return notPermitted()
	}
	holder, err := r.repo.describeNew(Commit{Author: Bot, Tree: sent.BaseTree, Files: files})
	if err != nil {
		return invalid(err.Error())
	}
	return reply(http.StatusCreated, object{"sha": holder.tree, "tree": []object{}, "truncated": false})
}

// mayWrite reports whether a token may change paths. Workflows need a permission of their own.
func mayWrite(t *token, paths []string) bool {
	isWorkflow := func(path string) bool { return strings.HasPrefix(path, ".github/workflows/") }
	return t.allows("contents:write") && (t.allows("workflows:write") || !slices.ContainsFunc(paths, isWorkflow))
}

func (r *Repo) describeNew(c Commit, parents ...string) (CommitInfo, error) {
	sha, err := r.commit(c, parents...)
	if err != nil {
		return CommitInfo{}, err
	}
	return r.git.describe(sha)
}

func createCommit(r *request) Reply {
	var sent struct {
		Message, Tree     string
		Parents           []string
		Author, Committer object
	}
	if !r.decode(&sent) {
		return badJSON()
	}
	badParent := slices.ContainsFunc(sent.Parents, func(id string) bool { return !isObjectID(id) })
	if sent.Message == "" || !isObjectID(sent.Tree) || badParent {
		return invalid("A commit needs a message, and the ids of its tree and parents")
	}
	created, err := r.repo.describeNew(Commit{Author: Bot, Message: sent.Message, Tree: sent.Tree}, sent.Parents...)
	if err != nil {
		return invalid(err.Error())
	}
	r.repo.signed[created.SHA] = sent.Author == nil && sent.Committer == nil
	return reply(http.StatusCreated, r.repo.gitCommitJSON(created))
}

func isObjectID(id string) bool {
	return len(id) == len(noCommit) && strings.Trim(id, "0123456789abcdef") == ""
}

func createRef(r *request) Reply {
	var sent struct{ Ref, SHA string }
	if !r.decode(&sent) {
		return badJSON()
	}
	branch, isBranch := strings.CutPrefix(sent.Ref, "refs/heads/")
	switch target, err := r.repo.git.describe(sent.SHA); {
	case !isBranch || !validBranch(branch):
		return invalid(sent.Ref + " is not a valid ref name.")
	case r.repo.branches[branch] != "":
		return invalid("Reference already exists")
	case err != nil || target.SHA != sent.SHA:
		return invalid("Object does not exist")
	case r.repo.locked(branch) != "":
		return invalid("Reference update failed")
	}
	if err := r.repo.move(branch, sent.SHA, Bot); err != nil {
		return invalid("Reference update failed")
	}
	return reply(http.StatusCreated, r.repo.refJSON(branch))
}
