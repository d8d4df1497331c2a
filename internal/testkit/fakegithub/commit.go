package fakegithub

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Files maps paths to contents.
type Files = map[string]string

// Commit is a commit to make. All fields are optional.
type Commit struct {
	// Author is a login.
	Author  string
	Message string
	Files   Files
	// Symlinks maps paths to their targets.
	Symlinks map[string]string
	Delete   []string
	// Tree is the id of a tree to start from, in place of the first parent's.
	Tree string
}

// commit stores a commit that no branch has yet, in one git process.
func (r *Repo) commit(c Commit, parents ...string) (string, error) {
	author := cmp.Or(c.Author, Author)
	var script bytes.Buffer
	fmt.Fprintf(&script, "reset %[1]s\ncommit %[1]s\nmark :1\n", scratchRef)
	fmt.Fprintf(&script, "committer %s <%s> %d +0000\n", author, r.s.email(author), r.nextCommitTime())
	writeData(&script, cmp.Or(c.Message, "Update files")+"\n")
	keyword := "from"
	for _, parent := range parents {
		if parent != "" {
			fmt.Fprintf(&script, "%s %s\n", keyword, parent)
			keyword = "merge"
		}
	}
	if c.Tree != "" {
		fmt.Fprintf(&script, "M 040000 %s \"\"\n", c.Tree)
	}
	for _, path := range c.Delete {
		fmt.Fprintf(&script, "D %s\n", quotePath(path))
	}
	writeFiles(&script, "100644", c.Files)
	writeFiles(&script, "120000", c.Symlinks)
	script.WriteString("\nget-mark :1\n")
	out, err := r.git.run(script.Bytes(), "fast-import", "--quiet", "--force")
	return strings.TrimSpace(out), err
}

// nextCommitTime never repeats, so that a commit made again within a second is another commit.
func (r *Repo) nextCommitTime() int64 {
	r.lastCommitAt = max(r.lastCommitAt+1, r.s.now().Unix())
	return r.lastCommitAt
}

func writeFiles(script *bytes.Buffer, mode string, files Files) {
	for _, path := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(script, "M %s inline %s\n", mode, quotePath(path))
		writeData(script, files[path])
	}
}

func writeData(script *bytes.Buffer, data string) {
	fmt.Fprintf(script, "data %d\n%s\n", len(data), data)
}

func quotePath(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(path) + `"`
}

// validPath reports whether GitHub would let a commit write to path.
func validPath(path string) bool {
	return !slices.ContainsFunc(strings.Split(path, "/"), func(segment string) bool {
		return segment == "" || segment == "." || segment == ".." || strings.EqualFold(segment, ".git")
	})
}

// validBranch follows git check-ref-format.
func validBranch(name string) bool {
	forbidden := func(r rune) bool { return r <= ' ' || strings.ContainsRune("\x7f~^:?*[\\", r) }
	if strings.ContainsFunc(name, forbidden) || strings.Contains(name, "..") || strings.Contains(name, "@{") {
		return false
	}
	return !strings.HasSuffix(name, ".") && !slices.ContainsFunc(strings.Split(name, "/"), func(segment string) bool {
		return segment == "" || segment[0] == '.' || strings.HasSuffix(segment, ".lock")
	})
}
