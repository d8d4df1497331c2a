package source

import (
	"path"
	"strings"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/words"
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
	switch r {
	case RoleTest, RoleBenchmark, RoleExample, RoleDocs, RoleWebsite, RoleCI, RoleTooling:
		return false
	}
	return true
}

// RoleOf tells a file's role from its path alone. Tree.Role knows more.
func RoleOf(file string) Role {
	folder, name := path.Split(file)
	folders := strings.Split(strings.TrimSuffix(folder, "/"), "/")
	if role := roleOfFolders(folders, name); isSchema(name) && mayHoldSchemas(role, folders) {
		return RoleSchema
	} else if role != "" {
		return role
	}
	if isCode(name) {
		return roleOfCode(file)
	}
	return roleOfData(folders, name)
}

// Role tells a file's role, and knows the packages that only tests use.
func (t *Tree) Role(file string) Role {
	role := RoleOf(file)
	if role.Ships() && role != RoleVendored && t.inTestOnlyCrate(path.Dir(file)) {
		return RoleTest
	}
	return role
}

// mayHoldSchemas reports whether a schema ships in spite of its folders. A schema is never documentation, and in a
// tree of schemas a folder is named after its package.
func mayHoldSchemas(role Role, folders []string) bool {
	return role == RoleDocs || role == RoleWebsite || role != "" && schemaFolders.Holds(folders[0])
}

func isCode(name string) bool { return language.Of(name) != "" }

var toolFolders = words.Of("tools tool contrib hack scripts script extras devtools dev xtask stress")

// IsToolFolder reports whether a top-level folder usually holds what helps to build or operate a system,
// and is no part of it.
func IsToolFolder(name string) bool { return toolFolders.Holds(name) }
