package skeleton

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

type files = map[string]string

// placerOf treats the files as both the head and the merge base.
func placerOf(tree files) *Placer {
	paths := slices.Sorted(maps.Keys(tree))
	return NewPlacer(Tree{Paths: paths, Read: func(path string) []byte { return []byte(tree[path]) }}, paths)
}

func codeOf(t *testing.T, target Target) string {
	t.Helper()
	code, err := target.Code("AUTO-GENERATED from docs/testing-plans/sync.md, scenario S1")
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func TestPlaceFollowsTheRepositorysConventions(t *testing.T) {
	for name, c := range map[string]struct {
		tree                 files
		anchor, want, inCode string
	}{
		"Go, in the package": {
			files{"wal/a_gen.go": "//go:build ignore\n\npackage main", "wal/log.go": "package journal"},
			"wal/log.go", "wal/acks_survive_test.go", "package journal",
		},
		"Go, where the file exists": {
			files{"log.go": "package wal", "Acks_survive_test.go": "package wal"}, "log.go", "acks_survive_2_test.go", "TestAcksSurvive2(",
		},
		"Go, where the function exists": {
			files{"log.go": "package wal", "log_test.go": "package wal\nfunc TestAcksSurvive(t *testing.T) {}"},
			"log.go", "acks_survive_2_test.go", "TestAcksSurvive2(",
		},
		"Rust, in a workspace": {
			files{"Cargo.toml": "[workspace]", "crates/wal/Cargo.toml": "[package]\nname = 'my-wal'", "crates/wal/src/lib.rs": ""},
			"crates/wal/src/lib.rs", "crates/wal/tests/acks_survive.rs", "use my_wal::*;",
		},
		"Python with pytest": {
			files{"wal/log.py": "", "t/unit/log_test.py": "import pytest"}, "wal/log.py", "t/unit/acks_survive_test.py", "pytest.mark.skip",
		},
		"Java with JUnit 4": {
			files{"m/src/main/java/a/b/Log.java": "package a.b;", "m/src/test/java/a/OldTest.java": "import org.junit.Test;"},
			"m/src/main/java/a/b/Log.java", "m/src/test/java/a/b/AcksSurviveTest.java", "package a.b;\n\nimport org.junit.Ignore;",
		},
		"TypeScript with Vitest": {
			files{"package.json": `{"devDependencies": {"vitest": "3"}}`, "src/log.ts": "", "tests/log.spec.ts": ""},
			"src/log.ts", "tests/acks_survive.spec.ts", "from 'vitest'",
		},
		"a C header": {files{"src/log.h": "", "src/log.c": "", "test/run.sh": ""}, "src/log.h", "test/auto/test_acks_survive.c", "return 77"},
		"C++ with GoogleTest": {
			files{"db/log.cc": "", "db/log_test.cc": "#include <gtest/gtest.h>"}, "db/log.cc", "db/acks_survive_test.cc", "GTEST_SKIP",
		},
		"a schema, by the nearest code": {
			files{"api/log.proto": "", "api/log.go": "package api", "main.go": "package main"}, "api/log.proto", "api/acks_survive_test.go", "package api",
		},
		"vendored code, by the project's own": {
			files{"vendor/x/x.go": "package x", "main.go": "package main"}, "vendor/x/x.go", "acks_survive_test.go", "package main",
		},
		"an odd folder, by a plain one": {
			files{"a:b/x.go": "package x", "main.go": "package main"}, "a:b/x.go", "acks_survive_test.go", "package main",
		},
		"an example, by the product's code": {
			files{"examples/kv/main.go": "package main", "kv.go": "package kv"},
			"examples/kv/main.go", "acks_survive_test.go", "package kv",
		},
		"a C++ header": {files{"log.hh": ""}, "log.hh", "tests/auto/test_acks_survive.cc", "return 77"},
		"beside no production file that is named like a test": {
			files{"src/log.js": "", "src/test_mode.js": ""}, "src/log.js", "test/acks_survive.test.js", "node:test",
		},
		"in a test folder, where the name alone would make no test": {
			files{"main/Log.java": ""}, "main/Log.java", "tests/AcksSurviveTest.java", "class AcksSurviveTest",
		},
		"no code at all": {files{"001.sql": ""}, "001.sql", "tests/test_acks_survive.py", "unittest.skip"},
	} {
		t.Run(name, func(t *testing.T) {
			target := placerOf(c.tree).Place(c.anchor, "", "acks_survive")
			if code := codeOf(t, target); target.Path != c.want || !strings.Contains(code, c.inCode) {
				t.Errorf("got %s, want %s with %q in:\n%s", target.Path, c.want, c.inCode, code)
			}
		})
	}
}

func TestGoNameIsNoBuildConstraint(t *testing.T) {
	if got := placerOf(files{"a.go": "package a"}).Place("a.go", "", "survives_on_windows").Path; got != "survives_on_windows_scenario_test.go" {
		t.Errorf("got %s", got)
	}
}

func TestPlaceGivesOnlyFreePaths(t *testing.T) {
	head := files{
		"a.go": "package a", "on_base_test.go": "// AUTO-GENERATED",
		"our_own_test.go": "// AUTO-GENERATED", "by_hand_test.go": "package a",
	}
	placer := NewPlacer(placerOf(head).head, []string{"a.go", "on_base_test.go"})
	for _, c := range []struct{ name, want string }{
		{"our_own", "our_own_test.go"}, {"our_own", "our_own_2_test.go"},
		{"on_base", "on_base_2_test.go"}, {"by_hand", "by_hand_2_test.go"},
	} {
		if got := placer.Place("a.go", "", c.name).Path; got != c.want {
			t.Errorf("%s is placed at %s, want %s", c.name, got, c.want)
		}
	}
}

// The skeleton, the plan that holds it and the gate that judges it must agree on what the test is.
func TestEachLanguagesSkeletonIsATestOfTheGivenName(t *testing.T) {
	var parser syntax.Parser
	defer parser.Close()
	for _, lang := range language.All() {
		anchor := "src/log" + lang.Facts().Extensions[0]
		target := placerOf(files{anchor: ""}).Place(anchor, "", "acks_survive")
		code := codeOf(t, target)
		if err := CheckTarget(target.Path); err != nil || target.Test.Path != target.Path {
			t.Errorf("%s: the test %v at %s: %v", lang, target.Test, target.Path, err)
		}
		if got, _ := language.FirstTest(target.Path, code); got != target.Test.Name {
			t.Errorf("%s: the first test is %q, want %q", lang, got, target.Test.Name)
		}
		file, err := parser.Parse(t.Context(), target.Path, code)
		if errors.Is(err, syntax.ErrNoParser) {
			continue
		} else if err != nil {
			t.Fatal(err)
		}
		cases := source.Cases(file, source.RoleTest)
		if len(cases) != 1 || cases[0].Name != cmp.Or(target.Test.Name, "main") {
			t.Errorf("%s: found %d cases, want only %q, in:\n%s", lang, len(cases), target.Test.Name, code)
		}
	}
}

func TestHeaderStaysInItsComment(t *testing.T) {
	code, err := placerOf(files{"a.c": ""}).Place("a.c", "", "acks_survive").Code("from a*/b\n#error \\")
	if first, _, _ := strings.Cut(code, "\n"); err != nil || first != "/* from a* /b #error / */" {
		t.Errorf("got %q, %v", first, err)
	}
}

func TestUnfinished(t *testing.T) {
	code := codeOf(t, placerOf(files{"a.go": "package a"}).Place("a.go", "", "acks_survive"))
	if !Unfinished([]byte(code)) || Unfinished([]byte(strings.ReplaceAll(code, "TODO", "done")+"// TODO: rename")) {
		t.Error("only a skeleton's own regions make a test unfinished")
	}
}
