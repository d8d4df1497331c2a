package tool

import (
	"io/fs"
	"os/exec"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/proof"
)

type files map[string]string

func (f files) Has(path string) bool {
	_, ok := f[path]
	return ok
}

func (f files) Read(path string) (string, error) {
	if !f.Has(path) {
		return "", fs.ErrNotExist
	}
	return f[path], nil
}

func TestCommands(t *testing.T) {
	for _, c := range []struct {
		test          proof.Test
		text          string
		files         files
		want, fetches string
	}{
		{
			proof.Test{Path: "m/a/a_test.go", Name: "TestA"}, "//go:build (a && b || c) && !d && linux\n\npackage a",
			files{"go.mod": "", "m/go.mod": "", "go.work": "use ./m"},
			"cd m && go test -tags c -count=1 -run '^TestA$' ./a", "go mod download",
		},
		{
			proof.Test{Path: "a_test.go", Name: "TestA", Owner: "walSuite"},
			"func TestOther(t *T) {}\nfunc TestLog(t *T) {\n\tsuite.Run(t, new(walSuite))\n}\n",
			files{"go.mod": ""}, "go test -count=1 -run '^(TestLog)$/^TestA$' .", "",
		},
		{
			proof.Test{Path: "tests/faults/io.rs", Name: "a"}, "",
			files{"Cargo.toml": "[[test]]\nname='f'\npath='tests/faults/mod.rs'\nrequired-features=['fail']"},
			"cargo test --test=f --features fail a", "cargo fetch",
		},
		{
			proof.Test{Path: "src/log.rs", Name: "a"},
			"#[cfg(feature = \"x\")]\n#[cfg(not(feature = \"y\"))]\nfn a() {}",
			files{"Cargo.toml": "[features]\nx=[]\ny=[]", "src/lib.rs": ""}, "cargo test --lib --features x a", "",
		},
		{
			proof.Test{Path: "src/flags/parse.rs", Name: "a"}, "",
			files{"Cargo.toml": "", "src/lib.rs": "mod log;", "src/main.rs": "mod flags;"}, "cargo test --bins a", "",
		},
		{
			proof.Test{Path: "a.test.js"}, "require('node:test')",
			files{"package.json": "{}", "yarn.lock": "\n__metadata:\n"}, "node --test a.test.js", "cli-dist@4",
		},
		{
			proof.Test{Path: "test_a.py", Name: "test_a", Owner: "B"},
			"class A:\n  def test_a(s): pass\n  class B:\n    def test_a(s): pass",
			files{"pyproject.toml": "[dependency-groups]\ntest=['x>1', {include-group='g'}]\ng=['y']\ndocs=['z']"},
			"python -m pytest test_a.py::A::B::test_a", "-- pytest 'x>1' y ||",
		},
		{
			proof.Test{Path: "p/a.test.ts", Name: "a (b)"}, "",
			files{
				"package.json": `{"packageManager": "pnpm@9.1.0+sha"}`, "pnpm-lock.yaml": "",
				"p/package.json": `{"scripts": {"test": "tsc && TZ=UTC mocha -r tsx 'test/**'"}}`,
			},
			`cd p && TZ=UTC npx mocha -r tsx '--grep=(^| )a \(b\)$' a.test.ts`, "pnpm@9.1.0 && pnpm install",
		},
		{
			proof.Test{Path: "a.test.ts"}, "",
			files{"package.json": `{"scripts": {"test": "TZ=UTC ts-mocha -p cjs.json --paths --config rc.js"}}`},
			"TZ=UTC npx ts-mocha -p cjs.json --paths --config rc.js a.test.ts", "",
		},
		{
			proof.Test{Path: "a.test.js"}, "",
			files{"package.json": `{"scripts": {"test": "mocha -p test"}}`}, "npx mocha a.test.js", "",
		},
		{
			proof.Test{Path: "a/b/src/test/java/ATest.java", Name: "a", Owner: "In"},
			"package p;\nclass ATest {\n class In {",
			files{"pom.xml": "<module>a</module>", "a/pom.xml": "<module>b</module>", "a/b/pom.xml": ""},
			"mvn test '-Dtest=p.ATest$In#a' -pl a/b -am -Dsurefire.failIfNoSpecifiedTests=false", "",
		},
		{
			proof.Test{Path: "core/src/slowTest/kotlin/ATest.kt"}, "package p",
			files{"settings.gradle": "", "gradlew": ""}, "./gradlew -p core slowTest --tests p.ATest", "",
		},
	} {
		request := proof.Request{Files: []proof.File{{Path: c.test.Path, Content: c.text}}}
		recipe, err := For(c.files, proof.Head, c.test, request, proof.Settings{})
		if err != nil || recipe.Command != c.want || !strings.Contains(recipe.Scripts[Fetch], c.fetches) {
			t.Errorf("got %s, %v\nwant %s\n%s", recipe.Command, err, c.want, recipe.Scripts[Fetch])
		}
	}
}

func TestRefusals(t *testing.T) {
	for path, want := range map[string]proof.Status{
		"no_module_test.go": proof.Unbuilt, "no_command_test.cc": proof.Unready, "no_tool.test.js": proof.Unready,
	} {
		_, err := For(files{path: ""}, proof.Head, proof.Test{Path: path}, proof.Request{}, proof.Settings{})
		if err == nil || Refusal(err).Status != want || !strings.Contains(err.Error(), "run.commands") {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestWordsReachAProgramAsTheyAre(t *testing.T) {
	args := []string{"", "a b", "it's", "$(echo x)", "`x`", "a\nb", "*", "~", `\`, "#"}
	out, err := exec.Command("sh", "-c", "printf '%s|' "+words(args...)).Output()
	if err != nil || string(out) != strings.Join(args, "|")+"|" {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestAProjectThatCannotBeInstalledRunsOnItsRequirements(t *testing.T) {
	// The stand-in for python fails an editable install, and nothing else.
	const python = `python() { case "$*" in *" -e "*) return 1;; esac; }; python3() { mkdir "$4"; }` + "\n"
	for want, tree := range map[bool]files{
		true:  {"setup.py": "", "test_a.py": "", "requirements.txt": ""},
		false: {"setup.py": "", "test_a.py": ""},
	} {
		recipe, err := For(tree, proof.Head, proof.Test{Path: "test_a.py"}, proof.Request{}, proof.Settings{})
		if err != nil {
			t.Fatal(err)
		}
		fetch := exec.CommandContext(t.Context(), "sh", "-c", python+recipe.Scripts[Fetch])
		fetch.Env = []string{CacheVar + "=" + t.TempDir(), "PATH=/usr/bin:/bin"}
		if output, err := fetch.CombinedOutput(); (err == nil) != want {
			t.Errorf("%v: got %v, with:\n%s", tree, err, output)
		}
	}
}
