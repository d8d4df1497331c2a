package local

import (
	"errors"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/proof/sandbox"
	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/internal/testkit/testenv"
)

// sandboxed skips the test where it would be slow or cannot run.
func sandboxed(t testing.TB, programs ...string) *sandbox.Sandbox {
	t.Helper()
	if testing.Short() {
		t.Skip("runs real tools")
	}
	for _, program := range programs {
		testenv.Program(t, program)
	}
	box, err := sandbox.New(t.Context())
	if errors.Is(err, sandbox.ErrUnavailable) {
		testenv.Missing(t, err.Error())
	}
	if err != nil {
		t.Fatal(err)
	}
	return box
}

func sized(files gittest.Files, size string) gittest.Files {
	files = maps.Clone(files)
	for path, text := range files {
		files[path] = strings.ReplaceAll(text, "SIZE", size)
	}
	return files
}

// regression commits files with each SIZE as 1, and then as 2.
func regression(t testing.TB, files gittest.Files) *source.Pair {
	t.Helper()
	repo := gittest.New(t)
	commits := git.Range{Base: repo.Commit("Start", sized(files, "1")), Head: repo.Commit("Grow", sized(files, "2"))}
	change, err := source.OpenPair(t.Context(), repo.Open(), commits)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = change.Close() })
	return change
}

func open(t testing.TB, change *source.Pair, options Options) *Runner {
	t.Helper()
	runner, err := Open(t.Context(), change, options)
	if err != nil {
		t.Fatal(err)
	}
	return runner
}

func runOne(t testing.TB, runner *Runner, request proof.Request) proof.Result {
	t.Helper()
	request.Times = max(request.Times, 1)
	results, err := runner.Run(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return results[0]
}

// runPatiently gives more time to a machine that is too slow to begin the test within the request's timeout.
func runPatiently(t *testing.T, runner *Runner, request proof.Request) proof.Run {
	t.Helper()
	for {
		run := runOne(t, runner, request).Head[0]
		request.Timeout *= 4
		canWait := request.Timeout > 0 && request.Timeout < proof.DefaultTimeout
		if !canWait || !strings.Contains(run.Message, "before the test began") {
			return run
		}
	}
}

// project is a tiny one, whose test file has five tests. The first wants size to be 1, and says "ORACLE" if not.
// The next passes and has a name that starts with the first's. The others crash, skip and hang.
type project struct {
	programs []string
	files    gittest.Files
	settings proof.Settings
	test     proof.File
	// prefix starts each test's name. broken is added to the test file so that it cannot be built.
	prefix, broken string
	// endsHangs is set where the tool has a limit of its own, which ends the test that hangs.
	endsHangs bool
	// mishaps are other ways to fail. Each is added to the test file, and has a test named "mishap".
	mishaps []string
}

const scriptTests = `
describe("store", () => {
  it("size", () => { assert.equal(size, 1, "ORACLE") })
  it("size_other", () => {})
  it("crash", () => { null.size })
  it.skip("skip", () => {})
  it("hang", () => new Promise((resolve) => setTimeout(resolve, 1e9)), 100)
})
`

const (
	scriptExit      = `it("mishap", () => { process.exit(1) })`
	scriptRejection = `it("mishap", async () => {
  Promise.reject(new Error("lost"))
  await new Promise((resolve) => setTimeout(resolve))
})`
)

func scriptHook(hook string) string {
	return `describe("hooked", () => { ` + hook + `(() => { throw new Error("closed") }); it("mishap", () => {}) })`
}

func scriptProject(dependency, imports string, mishaps ...string) project {
	return project{
		programs: []string{"node", "npm"}, endsHangs: dependency != "", mishaps: mishaps,
		files: gittest.Files{
			"package.json":                `{"workspaces": ["packages/*"], "devDependencies": {` + dependency + `}}`,
			"packages/store/package.json": `{"name": "store", "version": "1.0.0"}`,
			"packages/store/size.js":      "exports.size = SIZE\n",
		},
		test:   proof.File{Path: "packages/store/size.test.js", Content: imports + scriptTests},
		broken: "require('./absent')",
	}
}

const (
	requires = `const assert = require("node:assert"), { size } = require("./size");`
	javaCode = "package store; public class Store { public static int size() { return SIZE; } }"
	javaTest = `package store;
import org.junit.jupiter.api.*;
class StoreTest {
  @Test void size() { Assertions.assertEquals(1, Store.size(), "ORACLE"); }
  @Test void size_other() {}
  @Test void crash() { throw new IllegalStateException("closed"); }
  @Test @Disabled void skip() {}
  @Test @Timeout(1) void hang() throws Exception { Thread.sleep(1000000); }
}
`
)

func pom(artifact, rest string) string {
	return `<project><modelVersion>4.0.0</modelVersion><groupId>g</groupId><version>1</version>
<artifactId>` + artifact + `</artifactId><properties><maven.compiler.source>8</maven.compiler.source>
<maven.compiler.target>8</maven.compiler.target></properties>` + rest + `</project>`
}

var projects = map[string]project{
	"go": {
		programs: []string{"go"}, prefix: "Test_", broken: "var _ = absent",
		mishaps: []string{
			"func Test_mishap(t *testing.T) { os.Exit(1) }",
			`func Test_mishap(t *testing.T) { go panic("lost"); time.Sleep(time.Hour) }`,
		},
		files: gittest.Files{
			"go.work": "go 1.21\n", "store/go.mod": "module store\ngo 1.21\n",
			"store/log/size.go": "package log\nconst size = SIZE\n",
		},
		test: proof.File{Path: "store/log/size_test.go", Content: `//go:build slow && !windows

package log
import ("os"; "testing"; "time")
func Test_size(t *testing.T) { t.Run("one", func(t *testing.T) { if size != 1 { t.Fatal("ORACLE") } }) }
func Test_size_other(t *testing.T) { os.Stdout.WriteString("panic: recovered\n") }
func Test_crash(t *testing.T) { var m map[int]int; m[0] = 1 }
func Test_skip(t *testing.T) { t.Skip("later") }
func Test_hang(t *testing.T) { time.Sleep(time.Hour) }
`},
	},
	"cargo": {
		programs: []string{"cargo"}, broken: "use absent::x;",
		mishaps: []string{"#[test] fn mishap() { std::process::exit(0) }"},
		files: gittest.Files{
			"Cargo.toml":       "[workspace]\nmembers = ['store']\n",
			"store/Cargo.toml": "[package]\nname='store'\nversion='0.1.0'\nedition='2021'\n[features]\nslow=[]\n",
			// Cargo gives these to a test as it runs, and a shell would lose the second.
			".cargo/config.toml": "[env]\nSAID = \"it's\\n$HOME\"\nmy-name = 'x'\n",
			"store/src/lib.rs":   "pub fn size() -> u8 { SIZE }\n",
		},
		test: proof.File{Path: "store/tests/size.rs", Content: `#![cfg(feature = "slow")]
#[test] fn size() { assert!(store::size() == 1, "ORACLE"); }
#[test] fn size_other() {
    assert_eq!(std::env::var("SAID").unwrap(), "it's\n$HOME");
    std::env::var("my-name").unwrap();
}
#[test] fn crash() { "x".parse::<u8>().unwrap(); }
#[test] #[ignore] fn skip() {}
#[test] fn hang() { loop { std::thread::park() } }
`},
	},
	"pytest": {
		programs: []string{"python3"}, prefix: "test_", broken: "import absent",
		mishaps: []string{
			"def test_mishap(): os._exit(0)", "def test_mishap(): raise KeyboardInterrupt",
			"@pytest.fixture\ndef disk():\n    yield\n    raise OSError\ndef test_mishap(disk): pass",
		},
		files: gittest.Files{
			"py/pyproject.toml":        "[project]\nname = 'store'\nversion = '1'\n",
			"py/src/store/__init__.py": "size = SIZE\n",
		},
		test: proof.File{Path: "py/tests/test_size.py", Content: `import os, pytest, store, time
class TestStore:
    @pytest.mark.parametrize("want", [1])
    def test_size(self, want): assert store.size == want, "ORACLE"
def test_size_other(): pass
def test_crash(): {}["ORACLE".lower()]
def test_skip(): pytest.skip("later")
def test_hang(): time.sleep(1e6)
`},
	},
	"vitest": scriptProject(`"vitest": "3.2.4"`, `import { describe, it, beforeAll } from "vitest";
import assert from "node:assert"; import { size } from "./size.js";`, scriptRejection, scriptHook("beforeAll")),
	"jest":  scriptProject(`"jest": "29.7.0"`, requires, scriptExit, scriptHook("afterAll")),
	"mocha": scriptProject(`"mocha": "10.8.2"`, requires, scriptExit),
	"node": scriptProject("", requires+`const { describe, it, after } = require("node:test");`,
		scriptExit, scriptRejection, scriptHook("after")),
	"maven": {
		programs: []string{"mvn"}, broken: "class Broken extends Absent {}", endsHangs: true,
		files: gittest.Files{
			"pom.xml": pom("all", `<packaging>pom</packaging>
<modules><module>core</module><module>it</module></modules>`),
			"core/pom.xml": pom("core", ""), "core/src/main/java/store/Store.java": javaCode,
			"it/pom.xml": pom("it", `<dependencies>
<dependency><groupId>g</groupId><artifactId>core</artifactId><version>1</version></dependency>
<dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.10.2</version>
</dependency></dependencies><build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId>
<version>3.2.5</version></plugin></plugins></build>`),
		},
		test: proof.File{Path: "it/src/test/java/store/StoreTest.java", Content: javaTest},
	},
	"gradle": {
		programs: []string{"gradle"}, broken: "class Broken extends Absent {}", endsHangs: true,
		files: gittest.Files{
			"settings.gradle": "include 'core'\n", "core/src/main/java/store/Store.java": javaCode,
			"build.gradle": `subprojects {
  apply plugin: 'java'
  repositories { mavenCentral() }
  dependencies {
    testImplementation 'org.junit.jupiter:junit-jupiter:5.10.2'
    testRuntimeOnly 'org.junit.platform:junit-platform-launcher'
  }
  test { useJUnitPlatform() }
}`,
		},
		test: proof.File{Path: "core/src/test/java/store/StoreTest.java", Content: javaTest},
	},
	"custom": {
		programs: []string{"c++"}, broken: "absent x;",
		mishaps: []string{"TEST(Store, mishap) { atexit([] { _exit(1); }); }"},
		files:   gittest.Files{"size.h": "const int size = SIZE;\n"},
		settings: proof.Settings{Commands: []proof.Command{{
			Paths: []string{"*.cc"}, Build: `c++ "$TESTPLAN_FILE" -lgtest -lgtest_main -pthread -o size_test`,
			Test: `./size_test --gtest_filter="*.$TESTPLAN_TEST" --gtest_output=xml:out/size.xml`, Report: "out/*.xml",
		}}},
		test: proof.File{Path: "size_test.cc", Content: `#include <gtest/gtest.h>
#include "size.h"
TEST(Store, size) { EXPECT_EQ(size, 1) << "ORACLE"; }
TEST(Store, size_other) {}
TEST(Store, crash) { abort(); }
TEST(Store, skip) { GTEST_SKIP(); }
TEST(Store, hang) { pause(); }
`},
	},
}

// TestTools fetches from the registries of Python, npm and Maven.
func TestTools(t *testing.T) {
	for name, p := range projects {
		t.Run(name, func(t *testing.T) {
			box := sandboxed(t, p.programs...)
			switch name {
			case "custom":
				testenv.File(t, "/usr/include/gtest/gtest.h")
			case "pytest", "vitest", "jest", "mocha", "maven", "gradle":
				testenv.Registries(t)
			}
			options := Options{Sandbox: box, CacheDir: t.TempDir(), Settings: p.settings}
			runner := open(t, regression(t, p.files), options)
			defer runner.Close()
			request := func(name string) proof.Request {
				tests := []proof.Test{{Path: p.test.Path, Name: p.prefix + name}}
				return proof.Request{Tests: tests, Files: []proof.File{p.test}, Only: proof.Head}
			}

			both := request("size")
			both.Only = ""
			result := runOne(t, runner, both)
			outcome, message := proof.Decide(result)
			if outcome != proof.Reproduced || !strings.Contains(message, "ORACLE") {
				t.Fatalf("got %s: %s\n%+v", outcome, message, result)
			}
			if failure := result.Head[0].Failure; failure != proof.Assertion {
				t.Errorf("the failed assertion is a %s", failure)
			}

			hang, broken := request("hang"), request("size")
			if !p.endsHangs {
				hang.Timeout = time.Second
			}
			broken.Files[0].Content += p.broken
			type ending struct {
				request proof.Request
				status  proof.Status
				failure proof.Failure
			}
			endings := []ending{
				{request("size_other"), proof.Passed, ""},
				{request("crash"), proof.Failed, proof.Crash},
				{request("skip"), proof.Skipped, ""},
				{hang, proof.Failed, proof.Hang},
				{request("absent"), proof.Missing, ""},
				{broken, proof.Unbuilt, ""},
			}
			for _, code := range p.mishaps {
				mishap := request("mishap")
				mishap.Files[0].Content += code
				endings = append(endings, ending{mishap, proof.Failed, proof.Crash})
			}
			for _, c := range endings {
				if name == "cargo" && c.status == proof.Missing { // A crate that leaves a test out cannot load it.
					c.status = proof.Unbuilt
				}
				got := runPatiently(t, runner, c.request)
				if got.Status != c.status || got.Failure != c.failure || strings.Contains(got.Message, "ORACLE") {
					t.Errorf("%s: want %s %s, got %+v", c.request.Tests[0].Name, c.status, c.failure, got)
				}
			}
		})
	}
}
