package source

import (
	"path"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/testplan/testplan/internal/code/words"
)

// cargoManifest is the part of a Cargo.toml that says who uses a crate.
type cargoManifest struct {
	Package struct {
		Name string
		// Publish is false, a list of registries, or a reference to the workspace.
		Publish any
	}
	cargoDependencies
	Target map[string]cargoDependencies
}

type cargoDependencies struct {
	Dependencies      map[string]any
	BuildDependencies map[string]any `toml:"build-dependencies"`
	DevDependencies   map[string]any `toml:"dev-dependencies"`
}

// inTestOnlyCrate reports whether a folder belongs to a Rust crate that exists for the tests of the others.
func (t *Tree) inTestOnlyCrate(folder string) bool {
	if folder == "." || folder == "/" {
		return false
	}
	testOnly, _ := t.packages.get(folder, func() (bool, error) {
		if !t.Has(folder + "/Cargo.toml") {
			return t.inTestOnlyCrate(path.Dir(folder)), nil
		}
		return t.isTestOnlyCrate(folder), nil
	})
	return testOnly
}

var testCrateWords = words.Of("test tests testing testkit testutil testutils harness fuzz dst bench benches bencher")

// isTestOnlyCrate needs a library that no crate ships with, and a sign that it is meant for tests.
func (t *Tree) isTestOnlyCrate(folder string) bool {
	crate := t.manifest(folder + "/Cargo.toml")
	name := crate.Package.Name
	shipped, tested := t.crateUsers(name)
	if name == "" || shipped {
		return false
	}
	if testCrateWords.In(name) {
		return true
	}
	isProgram := t.Has(folder+"/src/main.rs") || !t.Has(folder+"/src/lib.rs")
	return tested && crate.Package.Publish == false && !isProgram
}

func (t *Tree) crateUsers(name string) (shipped, tested bool) {
	for _, entry := range t.entries {
		if !strings.HasSuffix(entry.Path, "Cargo.toml") {
			continue
		}
		user, ships := t.manifest(entry.Path), RoleOf(entry.Path).Ships()
		tables := []cargoDependencies{user.cargoDependencies}
		for _, table := range user.Target {
			tables = append(tables, table)
		}
		for _, table := range tables {
			needed := dependsOn(table.Dependencies, name) || dependsOn(table.BuildDependencies, name)
			shipped = shipped || needed && ships
			tested = tested || needed && !ships || dependsOn(table.DevDependencies, name)
		}
	}
	return shipped, tested
}

func dependsOn(dependencies map[string]any, name string) bool {
	for key, value := range dependencies {
		if table, _ := value.(map[string]any); key == name || table["package"] == name {
			return true
		}
	}
	return false
}

// manifest returns the zero value for a file that does not parse, which makes no crate test-only.
func (t *Tree) manifest(file string) cargoManifest {
	manifest, _ := t.manifests.get(file, func() (cargoManifest, error) {
		var manifest cargoManifest
		text, err := t.Read(file)
		if err != nil || toml.Unmarshal([]byte(text), &manifest) != nil {
			return cargoManifest{}, nil
		}
		return manifest, nil
	})
	return manifest
}

// IsTestModule reports whether a Rust file is a module that its parent compiles only for tests.
func (t *Tree) IsTestModule(file string) bool {
	module, isRust := strings.CutSuffix(strings.TrimSuffix(file, "/mod.rs"), ".rs")
	if !isRust && !strings.HasSuffix(file, "/mod.rs") {
		return false
	}
	name := regexp.QuoteMeta(strings.ToValidUTF8(path.Base(module), "?"))
	declaration := regexp.MustCompile(`(#\[cfg\(test\)\]\s*)?(?:#\[.*\]\s*)*(?:pub\S* )?mod ` + name + `;`)
	folder := path.Dir(module)
	for _, ending := range []string{"/mod.rs", "/lib.rs", "/main.rs", ".rs"} {
		parent := path.Clean(folder + ending)
		text, _ := t.Read(parent) // Most of them do not exist.
		if found := declaration.FindAllStringSubmatch(text, -1); parent != file && len(found) > 0 {
			return len(found) == 1 && found[0][1] != ""
		}
	}
	return false
}
