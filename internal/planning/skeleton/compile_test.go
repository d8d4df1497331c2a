package skeleton

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/testkit/testenv"
)

const jars = "/usr/share/java/"

// TestSkeletonsCompileAndSkip builds each frame with its language's own tools, and runs it.
func TestSkeletonsCompileAndSkip(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the compilers of eight languages")
	}
	for name, c := range map[string]struct {
		tree            files
		anchor          string
		programs, needs []string
		npm             []string
		// script gets the target's path as $1, and must print skipped.
		script, skipped string
	}{
		"Go": {
			tree: files{"go.mod": "module example.com/wal\ngo 1.22", "wal.go": "package wal"}, anchor: "wal.go", programs: []string{"go"},
			script: `test -z "$(gofmt -l "$1")" && go test -v .`, skipped: "--- SKIP: TestAcksSurvive",
		},
		"Rust": {
			tree:   files{"Cargo.toml": "[package]\nname = 'my-wal'\nversion = '0.1.0'\nedition = '2021'", "src/lib.rs": ""},
			anchor: "src/lib.rs", programs: []string{"cargo"},
			script: `RUSTFLAGS=-Dwarnings cargo test --offline --test acks_survive`, skipped: "0 passed; 0 failed; 1 ignored",
		},
		"Python": {
			tree: files{"wal.py": ""}, anchor: "wal.py", programs: []string{"python3"},
			script: `python3 -m unittest "$1"`, skipped: "OK (skipped=1)",
		},
		"Python with pytest": {
			tree: files{"wal.py": "", "tests/test_wal.py": "import pytest"}, anchor: "wal.py", programs: []string{"pytest"},
			script: `PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest -q "$1"`, skipped: "1 skipped",
		},
		"Java with JUnit 4": {
			tree:   files{"src/main/java/db/Wal.java": "package db;", "src/test/java/db/WalTest.java": "package db;\nimport org.junit.Test;"},
			anchor: "src/main/java/db/Wal.java", programs: []string{"javac", "java"}, needs: []string{jars + "junit4.jar"},
			script:  `javac -cp ` + jars + `junit4.jar -d out "$1" && java -cp out:` + jars + `junit4.jar org.junit.runner.JUnitCore db.AcksSurviveTest`,
			skipped: "\nI\n",
		},
		"Java with JUnit 5": {
			tree: files{"src/main/java/db/Wal.java": "package db;"}, anchor: "src/main/java/db/Wal.java",
			programs: []string{"javac", "java"}, needs: []string{jars + "junit-platform-console.jar"},
			script: `export CLASSPATH=out$(printf ':%s' ` + jars + `junit-jupiter*.jar ` + jars + `junit-platform*.jar ` + jars + `open*test*.jar ` + jars + `picocli.jar)
				javac -proc:none -d out "$1" && java org.junit.platform.console.ConsoleLauncher -c db.AcksSurviveTest`,
			skipped: " 1 tests skipped",
		},
		"TypeScript": {
			tree: files{"wal.ts": ""}, anchor: "wal.ts", programs: []string{"node"}, npm: []string{"typescript", "@types/node"},
			script: `modules=$TESTPLAN_TEST_NODE_MODULES
				node "$modules/typescript/bin/tsc" --strict --skipLibCheck --module nodenext --typeRoots "$modules/@types" --types node "$1" &&
				node --test "${1%.ts}.js"`,
			skipped: "skipped 1",
		},
		"JavaScript": {
			tree: files{"wal.js": ""}, anchor: "wal.js", programs: []string{"node"}, script: `node --test "$1"`, skipped: "skipped 1",
		},
		"JavaScript modules": {
			tree: files{"package.json": `{"type": "module"}`, "wal.js": ""}, anchor: "wal.js", programs: []string{"node"},
			script: `node --test "$1"`, skipped: "skipped 1",
		},
		"C": {
			tree: files{"wal.c": ""}, anchor: "wal.c", programs: []string{"gcc"},
			script: `gcc -std=c99 -Wall -Wextra -Werror -o t "$1" && { ./t; echo "status $?"; }`, skipped: "status 77",
		},
		"C++": {
			tree: files{"wal.cc": ""}, anchor: "wal.cc", programs: []string{"g++"},
			script: `g++ -std=c++11 -Wall -Wextra -Werror -o t "$1" && { ./t; echo "status $?"; }`, skipped: "status 77",
		},
		"C++ with GoogleTest": {
			tree: files{"wal.cc": "", "wal_test.cc": "#include <gtest/gtest.h>"}, anchor: "wal.cc",
			programs: []string{"g++"}, needs: []string{"/usr/include/gtest/gtest.h"},
			script: `g++ -o t "$1" -lgtest_main -lgtest -pthread && ./t`, skipped: "[  SKIPPED ] 1 test",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, program := range c.programs {
				testenv.Program(t, program)
			}
			for _, pkg := range c.npm {
				testenv.NPMPackage(t, pkg)
			}
			for _, file := range c.needs {
				if _, err := os.Stat(file); err != nil {
					testenv.Missing(t, file)
				}
			}
			target := placerOf(c.tree).Place(c.anchor, "", "acks_survive")
			code := codeOf(t, target)
			if language, _, _ := strings.Cut(name, " "); target.Language != language || strings.Count(code, "TODO") != 3 {
				t.Errorf("want %s with three TODO regions, got %s:\n%s", language, target.Language, code)
			}
			dir := t.TempDir()
			c.tree[target.Path] = code
			for path, content := range c.tree {
				if err := Write(dir, File{Path: path, Content: []byte(content)}); err != nil {
					t.Fatal(err)
				}
			}
			cmd := exec.CommandContext(t.Context(), testenv.Program(t, "sh"), "-c", c.script, "sh", target.Path)
			cmd.Dir = dir
			cmd.Env = append(os.Environ(), "CARGO_TARGET_DIR="+filepath.Join(dir, "target"))
			if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), c.skipped) {
				t.Errorf("%v; want %q in:\n%s\nof:\n%s", err, c.skipped, out, code)
			}
		})
	}
}
