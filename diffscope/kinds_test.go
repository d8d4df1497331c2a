package diffscope

import (
	"fmt"
	"strings"
	"testing"
)

// pair holds edits of one kind that look alike: those that need a plan, and those that do not.
type pair struct{ plan, skip map[string]files }

func (p pair) run(t *testing.T, critical ...string) {
	t.Helper()
	for want, cases := range map[Verdict]map[string]files{VerdictPlan: p.plan, VerdictSkip: p.skip} {
		for name, edited := range cases {
			t.Run(name, func(t *testing.T) {
				sampleIfShort(t)
				t.Parallel()
				scope := analyze(t, commitEdits(t, edited), Request{CriticalDependencies: critical, VerdictOnly: true})
				if scope.Verdict != want {
					t.Errorf("got %s: %s", scope.Verdict, scope.Reason)
				}
			})
		}
	}
}

func TestOnlyTheWordingOfAKnownLoggerIsHarmless(t *testing.T) {
	pair{plan: map[string]files{
		"Go new line":      goFile("import \"log\"\nfunc f() {\nlog.Print(\"a\")\n«→log.Print(\"b\")\n»}"),
		"Go field's key":   goFile(`func f() { slog.Info("a", "«k→key»", v) }`),
		"Go log to a peer": goFile("func f(c C) {\nlog := log.New(c, \"\", 0)\nlog.Printf(\"«OK→DONE»\")\n}"),
		"Go stored log": {
			"s/a.go": "package s\ntype S struct {\n\tlog *Journal\n}\n",
			"s/b.go": "package s\nfunc (s *S) F() { s.log.Info(\"«begin→start»\") }\n",
		},
		"Go wrapper that replies": goFile("func (c *C) warnf(f string) { c.logger.Warn(f); c.conn.Write(f) }\nfunc (c *C) F() { c.warnf(\"«a→b»\") }"),
		"Java placeholder":        {"A.java": "class A { void f() { LOG.info(\"a«→ {}»\", x); } }\n"},
		"Java stored log":         {"A.java": "class A { Journal log; void f() { log.info(\"«a→b»\"); } }\n"},
		"Python verb":             {"a.py": "def f(k):\n    logger.info('a %«s→r»', k)\n"},
		"Python stored log":       {"a.py": "class A:\n    def __init__(self):\n        self.log = Journal()\n    def f(self):\n        self.log.info('«a→b»')\n"},
		"Python removed line":     {"a.py": "def f():\n«    logger.info('a')\n→»    g()\n"},
		"Rust own macro":          {"a.rs": "macro_rules! error { ($m:expr) => { return Err($m) } }\nfn f() { error!(\"«a→b»\"); }\n"},
		"Rust imported macro":     {"a.rs": "use crate::reply::error;\nfn f() { error!(\"«a→b»\"); }\n"},
		"Rust assertion":          {"a.rs": "fn f() { debug_assert_eq!(s, \"«a→b»\"); }\n"},
		"Rust verb":               {"a.rs": "fn f() { info!(\"a {«→:?»}\", x); }\n"},
		"JS output":               {"a.js": "function f() { console.log('«READY→UP»'); }\n"},
		"JS verb":                 {"a.js": "function f() { logger.info('a %«s→j»', x); }\n"},
		"C macro that sends":      {"a.c": "#define LOG_ERROR(m) send(fd, m, 9, 0)\nvoid f(int fd) { LOG_ERROR(\"«a→b»\"); }\n"},
	}, skip: map[string]files{
		"Go wrapper": goFile("func (s *S) Errorf(f string) { s.logger.Errorf(f) }\nfunc (s *S) F() { s.Errorf(\"«a→b» %v\", e) }"),
		"Go field elsewhere": {
			"s/a.go": "package s\ntype S struct {\n\tlg *zap.Logger\n}\n",
			"s/b.go": "package s\nfunc (s *S) F() { s.lg.Info(\"«a→b»\") }\n",
		},
		"Python module logger": {"a.py": "import logging\nlog = logging.getLogger(__name__)\ndef f(k):\n    log.info('«a→b» %s', k)\n"},
		"Rust imported":        {"a.rs": "use tracing::warn;\nfn f() { warn!(\"«a→b»\"); }\n"},
	}}.run(t)
}

func TestImportsAndNamesThatRunOrAreRead(t *testing.T) {
	pair{plan: map[string]files{
		"Python patch order":     {"a.py": "«import patches\nimport socket→import socket\nimport patches»\nsocket.f(patches.x)\n"},
		"Python own module":      {"a.py": "«from app.models import User\n→»x = 1\n"},
		"Python one of two":      {"a.py": "from app import db«, signals→»\ndb.f()\n", "app/signals.py": "x = 1\n", "app/db.py": "y = 2\n"},
		"Python attribute taken": {"util.py": "«import os\n→»x = 1\n", "b.py": "import util\nutil.os.sync()\n"},
		"Python name by string":  {"a.py": "from b import C«, D→»\nx = C, globals()[kind]\n"},
		"JS order":               {"a.js": "«import env from './env';\nimport db from './db';→import db from './db';\nimport env from './env';»\ndb(env);\n"},
		"JS unused":              {"a.js": "«import routes from './routes';\n→»f();\n"},
		"Rust linked crate":      {"a.rs": "«use allocator as _;\n→»fn f() {}\n"},
		"C library headers":      {"a.c": "«#include <winsock2.h>\n#include <windows.h>→#include <windows.h>\n#include <winsock2.h>»\nint x;\n"},
		"Go activity":            goFile("func «ship→send»() {}\nfunc F(w W) { w.Register(«ship→send») }"),
		"Python in settings":     {"jobs.py": "def «_a→_b»():\n    pass\n", "cron.yml": "run: jobs._a\n"},
		"JS inner function":      {"a.js": "export function f(q) { const «a→b» = () => 1; q.add(«a→b».name); }\n"},
		"Java by reflection":     {"A.java": "class A { private void «f→g»() {} }\n", "B.java": "class B { Object m = A.class.getDeclaredMethod(\"f\"); }\n"},
		"C own name":             {"a.c": "static void «f→g»(void) { count(__func__); }\nvoid h(void) { «f→g»(); }\n"},
		"Rust bound method":      {"a.rs": "#[pymethods]\nimpl A { fn f(&self, «a→b»: u8) -> u8 { «a→b» } }\n"},
	}, skip: map[string]files{
		"Python standard order": {"a.py": "«import sys\nimport os→import os\nimport sys»\nimport redis\nredis.f(os, sys)\n"},
		"Python one class":      {"a.py": "from app.errors import A«, B→»\nraise A\n", "app/errors.py": "A = B = 1\n"},
		"TS type":               {"a.ts": "«import type { B } from './b';\n→»export const a = 1;\n"},
	}}.run(t)
}

func TestCommentsThatAToolReads(t *testing.T) {
	pair{plan: map[string]files{
		"shell shebang":     {"run.sh": "«→# Runs it.\n»#!/bin/bash\nrun\n"},
		"shell here text":   {"run.sh": "cat <<END\n# «a→b»\nEND\n"},
		"Dockerfile syntax": {"Dockerfile": "# syntax=docker/dockerfile:«1→labs»\nFROM a:1\n"},
		"Makefile splice":   {"Makefile": "# a«→ \\»\nFLAGS = -O2\n"},
		"Python encoding":   {"a.py": "«→# a\n# b\n»# coding: latin-1\nx = 1\n"},
		"Python mark":       {"a.py": "«→\ufeff»#!/usr/bin/python\nx = 1\n"},
		"Java script":       {"A.java": "//DEPS a:b:«1→2»\nclass A {}\n"},
		"Rust doc as text":  {"a.rs": "use displaydoc::Display;\n#[derive(Display)]\n#[doc = \"«a→b»\"]\nstruct E;\n"},
	}, skip: map[string]files{
		"shell":          {"run.sh": "#!/bin/sh\n# «a→b»\nrun\n"},
		"Dockerfile":     {"Dockerfile": "# «a→b»\nFROM a:1\n"},
		"after metadata": {"a.py": "# /// script\n# dependencies = []\n# ///\n# «a→b»\nx = 1\n"},
	}}.run(t)
}

func TestWhatProductionUsesIsProduction(t *testing.T) {
	const value = "x = «1→2»\n"
	pair{plan: map[string]files{
		"Python through another":   {"app.py": "from examples import a\n", "examples/a.py": "from . import b\n", "examples/b.py": value},
		"Python in brackets":       {"app.py": "from demo import (\n    a,\n)\n", "demo/a.py": value},
		"Python reads a file":      {"app/a.py": "T = open(ROOT / \"docs\" / \"prompt.md\")\n", "docs/prompt.md": "«a→b»"},
		"JS index":                 {"src/a.js": "const f = require('./__mocks__');\n", "src/__mocks__/index.js": value},
		"TS data":                  {"src/a.ts": "import d from '../examples/limits.json';\n", "examples/limits.json": "«1→2»"},
		"C include":                {"src/a.c": "#include \"../tests/crc.h\"\n", "tests/crc.h": "int x = «1→2»;\n"},
		"Rust path":                {"src/lib.rs": "#[path = \"../benches/pool.rs\"]\nmod pool;\n", "benches/pool.rs": "const N: u8 = «1→2»;\n"},
		"Cargo program":            {"Cargo.toml": "[[bin]]\nname = \"a\"\npath = \"examples/a.rs\"\n", "examples/a.rs": "const N: u8 = «1→2»;\n"},
		"Java import":              {"app/A.java": "import demo.B;\nclass A { B b; }\n", "demo/B.java": "class B { int n = «1→2»; }\n"},
		"Go embedded folder":       {"a.go": "package a\n//go:embed testdata\nvar F FS\n", "testdata/seed.json": "«1→2»"},
		"Ruby":                     {"app.rb": "require_relative 'samples/keep'\n", "samples/keep.rb": value},
		"image's settings":         {"Dockerfile": "FROM a:1\nCOPY examples/db.conf /etc/\n", "examples/db.conf": "sync «1→0»\n"},
		"image built from the top": {"docker/Dockerfile.prod": "FROM a:1\nCOPY examples/db.conf /etc/\n", "examples/db.conf": value},
		"Java resource":            {"src/main/java/A.java": "class A { Object o = load(\"classpath:/p/a.md\"); }\n", "src/main/resources/p/a.md": value},
		"template":                 {"app/a.py": "T = env.get_template('mail.md')\n", "app/templates/mail.md": value},
		"Ruby reads a file":        {"lib/a.rb": "L = YAML.load_file('docs/limits.yml')\n", "docs/limits.yml": "a: «1→2»\n"},
		"MSBuild resource":         {"src/A.csproj": `<Project><EmbeddedResource Include="..\docs\a.json" /></Project>`, "docs/a.json": "«1→2»"},
		"CMake sources":            {"CMakeLists.txt": "target_sources(kv PRIVATE test/crc.c)\n", "test/crc.c": "int x = «1→2»;\n"},
		"Python entry point":       {"pyproject.toml": "[project.scripts]\nkv = \"examples.serve:main\"\n", "examples/serve.py": value},
		"npm export":               {"package.json": `{"exports":{".":"./examples/a.js"}}`, "examples/a.js": value},
		"Rust not only for tests":  {"src/lib.rs": "#[cfg(any(test, unix))]\nmod self_test;\n", "src/self_test.rs": "const N: u8 = «1→2»;\n"},
		"Rust after inline tests":  {"src/lib.rs": "#[cfg(test)]\nmod t {\n}\nconst P: &str = include_str!(\"p.md\");\n", "src/p.md": value},
		"schema among documents":   {"docs/schema.sql": "CREATE TABLE «a→b» (x int);\n"},
	}, skip: map[string]files{
		"Rust inline test's data": {"src/lib.rs": "#[cfg(test)]\nmod t {\nconst D: &str = include_str!(\"../tests/a.txt\");\n}\n", "tests/a.txt": "«a→b»"},
		"image of the tests":      {"Dockerfile.test": "FROM a:1\nCOPY tests /t\n", "tests/a.py": value},
		"CMake test's sources":    {"CMakeLists.txt": "target_sources(kv_tests PRIVATE test/a.c)\n", "test/a.c": "int x = «1→2»;\n"},
		"another README":          {"app/a.py": "N = 'README.md'\n", "wal/README.md": value},
		"named in a comment":      {"a.py": "# See 'docs/wal.md'.\n", "docs/wal.md": "«a→b»"},
		"same name elsewhere":     {"app/a.py": "import json\n", "tests/json.py": value},
	}}.run(t)
}

// crate spells an entry of Cargo.lock.
func crate(name, version string, needs ...string) string {
	return fmt.Sprintf("[[package]]\nname = %q\nversion = %q\nsource = \"registry+https://r.test\"\ndependencies = [%s]\n",
		name, version, strings.Join(needs, ","))
}

func maven(inside string) files {
	return files{"pom.xml": "<project><groupId>x</groupId><artifactId>a</artifactId>" + inside + "</project>\n"}
}

func mavenDependency(group, artifact, version string) string {
	return "<dependencies><dependency><groupId>" + group + "</groupId><artifactId>" + artifact +
		"</artifactId><version>" + version + "</version></dependency></dependencies>"
}

func nugetLock(version string) files {
	return files{"packages.lock.json": `{"version": 1, "dependencies": {"net8.0": {"A.B": {"resolved": "` + version +
		`", "contentHash": "«a→b»"}}}}`}
}

func TestEachVersionIsJudged(t *testing.T) {
	const yarn = "\"a@^1\", \"a@^1.0\":\n  version \"1.0.«1→2»\"\n  resolved \"https://r.test/a-1.0.«1.tgz#aa→2.tgz#bb»\"\n\n"
	pair{plan: map[string]files{
		"constant alone":           {"version.go": "package a\nconst Version = \"«1.2.3→1.3.0»\"\n"},
		"unused catalog entry":     {"gradle/libs.versions.toml": "[versions]\nwire = \"1.«2→3»\"\n"},
		"second major in lock":     {"Cargo.lock": crate("a", "1.«1→2».0") + crate("b", "«1→2».0.0")},
		"stranger in lock":         {"Cargo.lock": crate("a", "1.«1→2».0") + "«→" + crate("b", "1.0.0") + "»"},
		"checksum beside bump":     {"Cargo.lock": crate("a", "1.«1→2».0") + crate("b", "1.0.0") + "checksum = \"«aa→bb»\"\n"},
		"yarn registry":            {"yarn.lock": yarn + "b@^1:\n  version \"1.0.«1→2»\"\n  resolved \"https://«r→s».test/b.tgz\"\n"},
		"pnpm downgrade":           {"pnpm-lock.yaml": "packages:\n  a@1.«2→1».0:\n    resolution: {integrity: «x→y»}\n"},
		"poetry commit":            {"poetry.lock": crate("a", "1.«1→2»") + "[[package]]\nname = \"b\"\nversion = \"1\"\n[package.source]\ntype = \"git\"\nresolved_reference = \"«a→b»\"\n"},
		"go.sum content":           {"go.sum": "x.io/b v1.0.0 h1:«a→b»=\n"},
		"Go commit":                {"go.mod": "module a\nrequire x.io/b v1.2.«0→1-0.20240101000000-abcdefabcdef»\n"},
		"npm channel":              {"package.json": `{"dependencies": {"b": "1.«2→3».0-edge.1"}}`},
		"constant in setup.py":     {"setup.py": "ABI = 3.«1→2»\n"},
		"setting after a linter's": {"setup.cfg": "[flake8]\nmax = «1→2»\n[options]\nzip_safe = «0→1»\n"},
		"gem after a test group":   {"Gemfile": "group :test do\n  gem 'a'\nend\ngem 'b', '«1→2».0'\n"},
		"gem for production too":   {"Gemfile": "group :test, :production do\n  gem 'b', '«1→2».0'\nend\n"},
		"NuGet major in lock":      nugetLock("«1→2».0.0"),
		"pip candidate":            {"requirements.txt": "b==1.«2→3rc1»\n"},
		"pip upper bound":          {"requirements.txt": "b>=1.«2→3»,<«2→3»\n"},
		"Maven snapshot":           maven(mavenDependency("g", "b", "1.«2→3-SNAPSHOT»")),
		"image downgrade":          {"deploy/a.yml": "image: db:15.«4→2»\n"},
		"Gemfile major":            {"Gemfile": "gem 'b', '~> «1→2».0'\n"},
		"moved to development":     {"package.json": `{"«dependencies→devDependencies»": {"b": "1.0.0"}}`},
		"critical by property":     maven("<properties><k>3.«6→7».0</k></properties>" + mavenDependency("org.q", "q-clients", "${k}")),
		"critical renamed":         {"Cargo.toml": "[dependencies]\ndb = { package = \"rocks_db\", version = \"1.«1→2»\" }\n"},
		"critical by npm alias":    {"package.json": `{"dependencies": {"db": "npm:rocks-db@1.«1→2».0"}}`},
		"critical in capitals":     {"pyproject.toml": "[project]\ndependencies = [\"Rocks.DB[fast]>=1.«1→2»\"]\n"},
		"critical in a chart":      {"chart/values.yaml": "image:\n  tag: 1.«1→2»\n  repository: r.test/rocks-db\n"},
	}, skip: map[string]files{
		"constant and manifest": {"package.json": `{"version": "1.«2→3».0"}`, "v.ts": "export const VERSION = '1.«2→3».0';\n"},
		"Python attribute":      {"a/__init__.py": "__version__ = \"1.«2→3».0\"\n", "setup.cfg": "version = attr: a.__version__\n"},
		"version file":          {"VERSION": "«1.2.3→2.0.0»\n"},
		"npm release": {
			"package.json":      `{"name": "a", "version": "«1→2».0.0"}`,
			"package-lock.json": `{"name": "a", "version": "«1→2».0.0", "lockfileVersion": 3, "packages": {"": {"name": "a", "version": "«1→2».0.0"}}}`,
		},
		"Maven modules": {
			"pom.xml":   maven("<version>«1.0→2.0-SNAPSHOT»</version>")["pom.xml"],
			"b/pom.xml": "<project><parent><groupId>x</groupId><artifactId>a</artifactId><version>«1.0→2.0-SNAPSHOT»</version></parent><artifactId>b</artifactId></project>",
		},
		"Maven property":          maven("<properties><k>1.2«-RC1→.1.Final»</k></properties>" + mavenDependency("g", "b", "${k}")),
		"catalog":                 {"gradle/libs.versions.toml": "[versions]\nb = \"1.«2→3»\"\n[libraries]\nb = { module = \"g:b\", version.ref = \"b\" }\n"},
		"newcomer that is needed": {"Cargo.lock": "version = 4\n" + crate("a", "1.«1→2».0", `«→"b"»`) + "«→" + crate("b", "1.0.0") + "»"},
		"major for tests alone": {
			"Cargo.toml": "[dev-dependencies]\na = \"«1→2»\"\n",
			"Cargo.lock": crate("a", "«1→2».0.0", `"b"`) + crate("b", "0.«1→2».0"),
		},
		"yarn":              {"yarn.lock": yarn},
		"pinned hashes":     {"requirements.txt": "b==1.«2→3» \\\n    --hash=sha256:«a→b»\n"},
		"Composer":          {"composer.json": `{"require": {"a/b": "^1.«2→3»"}}`},
		"Mix":               {"mix.exs": "[{:b, \"~> 1.«2→3»\"}]\n"},
		"Gem and its lock":  {"Gemfile": "gem 'b', '1.0.«1→2»'\n", "Gemfile.lock": "GEM\n  specs:\n    b (1.0.«1→2»)\nDEPENDENCIES\n  b (= 1.0.«1→2»)\n"},
		"new test tool":     {"package.json": `{"devDependencies": {"a": "1"«→, "b": "2"»}}`},
		"NuGet lock":        nugetLock("1.0.«1→2»"),
		"linter's section":  {"setup.cfg": "[metadata]\nname = a\n[flake8]\nmax-line-length = «80→100»\n"},
		"gems of the tests": {"Gemfile": "gem 'a'\ngroup :development, :test do\n  gem 'b', '~> «1→2».0'\nend\n"},
		"gem release":       {"lib/a/version.rb": "VERSION = '«1→2».0.0'\n", "Gemfile.lock": "PATH\n  specs:\n    a («1→2».0.0)\n"},
		"Gradle wrapper":    {"gradle/wrapper/gradle-wrapper.properties": "distributionUrl=https\\://r.test/gradle-8.«5→6»-bin.zip\n"},
		"linter's table":    {"pyproject.toml": "[tool.ruff]\nline-length = «80→100»\n"},
	}}.run(t, "rocks-db", "org.q:q-clients")
}
