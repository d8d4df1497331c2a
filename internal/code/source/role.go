package source

import (
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
)

// Role is what a file is for.
type Role string

// The roles. Whatever is not known to be something else is source, or config where it is data.
const (
	RoleSource     Role = "source"
	RoleGenerated  Role = "generated"
	RoleVendored   Role = "vendored"
	RoleSchema     Role = "schema"
	RoleConfig     Role = "config"
	RoleBuild      Role = "build"
	RoleDependency Role = "dependency"
	RoleDeployment Role = "deployment"

	RoleTest      Role = "test"
	RoleBenchmark Role = "benchmark"
	RoleExample   Role = "example"
	RoleDocs      Role = "docs"
	RoleWebsite   Role = "website"
	RoleCI        Role = "ci"
	// RoleTooling is the settings of editors, linters and git.
	RoleTooling Role = "tooling"
)

// Ships reports whether files of this role can change what runs in production.
func (r Role) Ships() bool {
	return !slices.Contains([]Role{RoleTest, RoleBenchmark, RoleExample, RoleDocs, RoleWebsite, RoleCI, RoleTooling}, r)
}

// RoleOf tells a file's role from its path alone. Tree.Role knows more.
func RoleOf(file string) Role {
	folder, name := path.Split(file)
	folders := strings.Split(strings.TrimSuffix(folder, "/"), "/")
	if role := roleOfFolders(folders, name); role != "" {
		return role
	}
	return roleOfName(folders, name)
}

// Role tells a file's role, and knows the packages that only tests use.
func (t *Tree) Role(file string) Role {
	role := RoleOf(file)
	if role.Ships() && role != RoleVendored && t.inTestOnlyCrate(path.Dir(file)) {
		return RoleTest
	}
	return role
}

func isCode(name string) bool { return syntax.LanguageOf(name) != "" }

// among reports whether word is one of the space-separated words of list.
func among(word, list string) bool {
	for from := 0; word != ""; {
		i := strings.Index(list[from:], word)
		if i < 0 {
			break
		}
		start, end := from+i, from+i+len(word)
		if (start == 0 || list[start-1] <= ' ') && (end == len(list) || list[end] <= ' ') {
			return !strings.ContainsAny(word, " \t\n")
		}
		from = start + 1
	}
	return false
}
