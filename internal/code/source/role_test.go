package source_test

import (
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/testkit/gittest"
)

func TestRoleOf(t *testing.T) {
	for want, paths := range map[source.Role]string{
		source.RoleSource: `test_and_set.go src/main/java/a/test/ABTest.java internal/doc/store.go pkg/benchmark/limit.go
			src/latest.rs contest/a.py install scripts/move.lua`,
		source.RoleTest:       "a_test.go tests/a.rs src/test/java/A.java a/test_a.py a.spec.ts testdata/x.json conftest.py",
		source.RoleDocs:       "README.md docs/conf.py LICENSE a/b.png",
		source.RoleCI:         ".github/workflows/a.yml .travis.yml",
		source.RoleExample:    "examples/a/main.go",
		source.RoleBenchmark:  "benches/a.rs",
		source.RoleDependency: "go.mod a/Cargo.toml requirements-dev.txt",
		source.RoleDeployment: "Dockerfile charts/a/values.yaml",
		source.RoleBuild:      "CMakeLists.txt Makefile",
		source.RoleGenerated:  "a.pb.go a_pb2.py",
		source.RoleVendored:   "vendor/a/a.go deps/a/a.c",
		source.RoleSchema:     "a.proto db/1.sql",
	} {
		for path := range strings.FieldsSeq(paths) {
			if got := source.RoleOf(path); got != want {
				t.Errorf("%s is %s, want %s", path, got, want)
			}
		}
	}
}

func TestACrateIsTestOnlyUntilOneShipsWithIt(t *testing.T) {
	for table, want := range map[string]source.Role{"dev-dependencies": source.RoleTest, "dependencies": source.RoleSource} {
		repo := gittest.New(t)
		commit := repo.Commit("Start", gittest.Files{
			"Cargo.toml":         "[package]\nname = \"store\"\n[" + table + "]\nharness = { path = \"harness\" }\n",
			"harness/Cargo.toml": "[package]\nname = \"harness\"\n", "harness/src/lib.rs": "pub fn f() {}\n",
		})
		tree, err := source.Open(t.Context(), repo.Open(), commit)
		if err != nil {
			t.Fatal(err)
		}
		if got := tree.Role("harness/src/lib.rs"); got != want {
			t.Errorf("under %s it is %s", table, got)
		}
		_ = tree.Close()
	}
}
