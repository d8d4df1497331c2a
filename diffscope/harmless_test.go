package diffscope

import (
	"strings"
	"testing"
)

func goFile(code string) files { return files{"store/a.go": "package store\n\n" + code + "\n"} }

func TestHarmlessEditsAreSkippedWithTheirReason(t *testing.T) {
	for name, c := range map[string]struct {
		reason string
		files  files
	}{
		"docs":            {"docs", files{"docs/wal.md": "«old→new»", "README.md": "«→hello»"}},
		"CI":              {"CI", files{".github/workflows/ci.yml": "on: «push→pull_request»"}},
		"tests":           {"tests", files{"a_test.go": "package a\n«→func TestA() {}»"}},
		"Go comment":      {"comments", goFile("// «old→new»\nfunc f() { g() /* «→why» */ }")},
		"Go doc file":     {"comments", files{"doc.go": "«→// Package a stores.\npackage a\n»", "b.txt": "b"}},
		"Go layout":       {"formatting", goFile("func f() {«→\n» g(«→\n»a, b«→,\n»)«;→\n» h() }")},
		"Go import order": {"imports", goFile("import (\n«\"a\"\n\"b\"→\"b\"\n\"a\"»\n)\nvar x = a.A + b.B")},
		"Go alias":        {"local names", goFile("import «p→q» \"a\"\nvar x = «p→q».A")},
		"Go local":        {"local names", goFile("func f(«a→b» int) T { «n→m» := «a→b»; return T{n: «n→m»} }")},
		"Go one of two":   {"local names", goFile("func f() { { n := 1; g(n) }; { «n→m» := 2; g(«n→m») } }")},
		"Go log text":     {"log text", goFile(`func f() { s.lg.Info("«old→new»", zap.Int("«k→key»", s.count())) }`)},
		"Go new log line": {"log text", goFile("«→import \"log\"\n»func f() {\n«→log.Print(\"starting\")\n»g()\n}")},
		"Go private": {"private names", files{
			"a.go": "package a\nfunc «old→fresh»() {}\n", "b.go": "package a\nfunc B() { «old→fresh»() }\n", "c/c.go": "package c\nfunc old() {}\n",
		}},
		"Go version": {"version number", files{"version.go": "package a\nconst Version = \"«1.2.3→1.3.0»\"\n"}},

		"Python docstring": {"comments", files{"a.py": "def f():\n    \"\"\"«Old→New».\"\"\"\n    return 1  «→# one»\n"}},
		"Python layout":    {"formatting", files{"a.py": "def f():\n«  →    »return «g('a', b)→(\n  g(\"a\", b,)\n)»\n"}},
		"Python import":    {"imports", files{"a.py": "«import os\n→»from x import «b, a→a, b»\nprint(a, b)\n"}},
		"Python local":     {"local names", files{"a.py": "def f(k):\n    «n→count» = k\n    return g(n=«n→count»)\n"}},
		"Python log":       {"log text", files{"a.py": "def f(k):\n    logger.info('«old→new» %s', k)\n"}},
		"Rust tests":       {"inline tests", files{"a.rs": "fn f() {}\n#[cfg(test)]\nmod tests {\n«→#[test]\nfn t() { f(); }\n»}\n"}},
		"Rust test module": {"tests", files{"src/lib.rs": "#[cfg(test)]\nmod util;\n", "src/util.rs": "fn f() -> u8 { «1→2» }\n"}},
		"Rust layout":      {"formatting", files{"a.rs": "fn f() -> u8 { match x { A => «g(1),→{\n g(1,)\n }» B => 2«→,» } }\n"}},
		"Rust use":         {"imports", files{"a.rs": "«use a::B;\nuse a::C;\nuse a::D;→use a::{C, B};»\nfn f(b: B, c: C) {}\n"}},
		"Rust lint":        {"comments", files{"a.rs": "«#[cfg_attr(feature = \"clippy\", allow(clippy::x))]\n→»fn f() {}\n"}},
		"Rust local":       {"local names", files{"a.rs": "fn f() { let «n→m» = 1; let k = «n→m» + 1; g(k); }\n"}},
		"Rust log":         {"log text", files{"a.rs": "fn f() { info!(\"«old→new» {}\", x); }\n"}},
		"Java log":         {"log text", files{"A.java": "class A { void f() { LOG.warn(\"«old→new\" + \" text» {}\", g()); } }\n"}},
		"Java import":      {"imports", files{"A.java": "«import a.Unused;\n→»import a.B;\nclass A { B b; }\n"}},
		"Java private":     {"private names", files{"A.java": "class A { private void «f→g»() {}\n public void h() { «f→g»(); } }\n"}},
		"Java local":       {"local names", files{"A.java": "class A { int f(int «a→b») { int «n→m» = «a→b»; return «n→m»; } }\n"}},
		"TS layout":        {"formatting", files{"a.ts": "export function f() { return g(«'a'→\"a\",»)«→;» }\n"}},
		"TS local":         {"local names", files{"a.ts": "export function f(«a→b»: number) { const «n→m» = «a→b»; return {n: «n→m»}; }\n"}},
		"JS comment":       {"comments", files{"a.js": "/** «old→new» */\nfunction f() {}\n"}},
		"C comment":        {"comments", files{"a.c": "#define A 1 /* «old→new» */\nint f(void) { return A; }\n"}},
		"C local":          {"local names", files{"a.c": "int f(struct s *p) { int «n→m» = p->n; return «n→m»; }\n"}},
		"C log":            {"log text", files{"a.c": "void f(void) { serverLog(LL_WARNING, \"«old→new» %d\", n); }\n"}},
		"C includes":       {"imports", files{"a.c": "«#include <b.h>\n#include <a.h>→#include <a.h>\n#include <b.h>»\nint x;\n"}},
		"C++ layout":       {"formatting", files{"a.cc": "int A::f()« →\n»{ return«  → »1; }\n"}},
		"proto comment":    {"comments", files{"a.proto": "message A {\n// «old→new»\nint32 a = 1; }\n"}},
		"settings comment": {"comments", files{"store.conf": "# «old→new»\nport 1\n"}},
		"line ends":        {"formatting", files{"a.go": "package a«\n→\r\n»var x = 1«\n→\r\n»"}},

		"go.mod":       {"dependency versions", files{"go.mod": "module a\nrequire x.io/b «v1.2.0→v1.3.0»\n", "go.sum": "«a→b»"}},
		"Cargo":        {"dependency versions", files{"Cargo.toml": "[dependencies]\nb = { version = \"«1.2→1.3»\", features = [] }\n"}},
		"dev major":    {"dependency versions", files{"package.json": "{\n  \"devDependencies\": {\n    \"jest\": \"^«28→29».0.0\"\n  }\n}\n"}},
		"Maven":        {"dependency versions", files{"pom.xml": "<project>\n<dependency>\n<artifactId>b</artifactId>\n<version>«1.2→1.3»</version>\n"}},
		"pip":          {"dependency versions", files{"requirements.txt": "b==«1.2→1.3»\n"}},
		"image":        {"dependency versions", files{"Dockerfile": "FROM golang:«1.22→1.23» AS build\n"}},
		"digest":       {"dependency versions", files{"Dockerfile": "FROM a.io/static@sha256:«1a→2b»\n"}},
		"toolchain":    {"dependency versions", files{".go-version": "1.26.«1→2»\n"}},
		"sister crate": {"version number", files{"Cargo.toml": "[dependencies]\nb = { path = \"b\", version = \"0.«1→2».0\" }\n"}},
		"after cgo":    {"comments", goFile("import \"C\"\n\n// «old→new»\nvar x = 1")},
		"own crate":    {"version number", files{"Cargo.toml": "[package]\nversion = \"«0.1.0→1.0.0»\"\n"}},
		"vendored": {"dependency versions", files{
			"go.mod": "module a\nrequire x.io/b «v1.2.0→v1.3.0»\n", "vendor/x.io/b/b.go": "package b\nvar B = «1→2»\n",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scope := scopeOf(t, c.files)
			if scope.Verdict != VerdictSkip || !strings.Contains(scope.Reason, c.reason) || scope.Advice == "" || scope.WeakensTests {
				t.Errorf("got %s: %s; want a skip for %s", scope.Verdict, scope.Reason, c.reason)
			}
		})
	}
}

func TestLookAlikesNeedAPlan(t *testing.T) {
	for name, edited := range map[string]files{
		"Go build tag":        {"a.go": "//go:build «linux→darwin»\n\npackage a\n"},
		"Go directive":        goFile("«→//go:noinline\n»func f() {}"),
		"Go cgo preamble":     goFile("// #define N «1→2»\nimport \"C\""),
		"Go swapped import":   goFile("import \"«crypto→math»/rand\"\nvar x = rand.Int"),
		"Go swapped aliases":  goFile("import (\n«a→b» \"x\"\n«b→a» \"y\"\n)\nvar v = a.F(b.G)"),
		"Go unnamed swap":     goFile("import \"x.io/«go-yaml→yaml.v3»\"\nvar v = yaml.A"),
		"Go blank import":     goFile("«import _ \"x.io/driver\"\n→»var v = 1"),
		"Go line break":       goFile("func f() { return« →\n»g() }"),
		"Go commented out":    goFile("func f() {\n«→// »s.Sync()\n}"),
		"Go effect in log":    goFile(`func f() { log.Printf("a %d", s.«peek→pop»()) }`),
		"Go log with effect":  goFile("func f() {\n«log.Print(\"a\", s.pop())\n→»}"),
		"Go key in log":       goFile(`func f() { log.Print(s.take("«a→b»")) }`),
		"Go log made fatal":   goFile(`func f() { log.«Printf→Fatalf»("a") }`),
		"Go data log":         goFile(`func f() { s.log.Append("«a→b»") }`),
		"Go error text":       goFile(`func f() error { return fmt.Errorf("«a→b»") }`),
		"Go capture":          goFile("func f(a int) { «n→a» := 1; { «n→a»++ }; g(a) }"),
		"Go shadow":           goFile("func f() (err error) { { «e→err» := g(); h(«e→err», err) }; return }"),
		"Go swapped use":      goFile("func f(a, b int) int { return «a - b→b - a» }"),
		"Go swapped params":   goFile("func f(«a, b→b, a» int) int { return a - b }"),
		"Go field key":        goFile("func f() T { «a→b» := 1; return T{«a→b»: «a→b»} }"),
		"Go serialized field": goFile("type T struct { «Term→Epoch» int }"),
		"Go local record":     goFile("func f() { «A→B» := 1; g(struct{ «A→B» int }{«A→B»}) }"),
		"Go tag":              goFile("type T struct { a int `json:\"«a→b»\"` }"),
		"Go other function":   goFile("func a() {}\nfunc b() {}\nfunc F() { «a→b»() }"),
		"Go other file's":     {"a.go": "package a\nfunc F() { «a→b»() }\n", "b.go": "package a\nfunc a() {}\nfunc b() {}\n"},
		"Go init":             goFile("func «init→setUp»() { x = 1 }"),
		"Go does not parse":   goFile("func f( {\n// «old→new»\n"),
		"Go embedded text":    {"a/a.go": "package a\n//go:embed prompt.md\nvar p string\n", "a/prompt.md": "«old→new»"},
		"protocol version":    {"version.go": "package a\nconst MinClusterVersion = \"«3.0.0→3.1.0»\"\n"},

		"Python dedent":       {"a.py": "def f():\n    if a:\n        b()\n«        →    »c()\n"},
		"Python swap":         {"a.py": "from «a→b» import retry\nretry()\n"},
		"Python moved import": {"a.py": "«import a\npatch()→patch()\nimport a»\na.f()\n"},
		"Python rival":        {"a.py": "«from a import f\nfrom b import f→from b import f\nfrom a import f»\nf()\n"},
		"Python re-export":    {"p/__init__.py": "«from a import b\n→»x = 1\n"},
		"Python plug-in":      {"a.py": "«from . import handlers\n→»x = 1\n"},
		"Python new import":   {"a.py": "«→import readline\n»x = 1\n"},
		"Python tuple":        {"a.py": "x = (1«→,»)\n"},
		"Python subscript":    {"a.py": "x = y[1«→,»]\n"},
		"Python parameter":    {"a.py": "def f(«a→b»):\n    return «a→b»\n"},
		"Python f-string":     {"a.py": "def f():\n    logger.info(f'a {q.«peek→pop»()}')\n"},
		"Python stale name":   {"a.py": "def f():\n    «n→m» = 1\n    return f'{n}'\n"},
		"Python global":       {"a.py": "def f():\n    global a, b\n    «a→b» = 1\n"},
		"Python used doc":     {"a.py": "'''«old→new»'''\nparse(__doc__)\n"},
		"Python coding":       {"a.py": "# coding: «utf-8→latin-1»\nx = 1\n"},
		"Python attribute":    {"a.py": "class A:\n    def f(self):\n        self.«_a→_b» = 1\n"},
		"Rust guard dropped":  {"a.rs": "fn f() { let «_guard→_» = m.lock(); g(); }\n"},
		"Rust lint and more":  {"a.rs": "«#[cfg_attr(unix, repr(C), allow(x))]\n→»struct A(u8);\n"},
		"Rust semicolon":      {"a.rs": "fn f() -> T { g()«→;» }\n"},
		"Rust not test":       {"a.rs": "#[cfg(not(test))]\nfn f() -> u8 { «1→2» }\n"},
		"Rust made test":      {"a.rs": "fn f() {\n«→#[cfg(test)]\n»sync();\n}\n"},
		"Rust after tests":    {"a.rs": "#[cfg(test)]\nmod tests {}\nfn f() -> u8 { «1→2» }\n"},
		"Rust trait":          {"a.rs": "use «a::FastExt→b::SafeExt»;\nfn f() { x.write(); }\n"},
		"Rust swapped lock":   {"a.rs": "use «std→tokio»::sync::Mutex;\nstatic M: Mutex<u8> = x();\n"},
		"Rust serde field":    {"a.rs": "#[derive(Serialize)]\nstruct A { «term→epoch»: u64 }\n"},
		"Rust shorthand":      {"a.rs": "fn f() -> A { let «a→b» = 1; A { «a→b», ..z } }\n"},
		"Rust lazy log":       {"a.rs": "fn f() { «info→debug»!(\"{}\", q.pop()); }\n"},
		"Java escape":         {"A.java": "class A { void f() { // «→\\u000a g();»\n } }\n"},
		"Java field":          {"A.java": "class A implements Serializable { private int «a→b»; }\n"},
		"Java hook":           {"A.java": "class A { private void «readObject→load»(In in) {} }\n"},
		"Java field capture":  {"A.java": "class A { int n; void f(int «a→n») { n = «a→n»; } }\n"},
		"Java swap":           {"A.java": "import «a→b».Queue;\nclass A { Queue q; }\n"},
		"Java lone log":       {"A.java": "class A { void f() { if (a) «LOG.info(\"a\"); →»g(); } }\n"},
		"JS return":           {"a.js": "function f() { return« →\n»g() }\n"},
		"JS shorthand":        {"a.js": "function f() { const «a→b» = 1; return {«a→b»}; }\n"},
		"JS effect import":    {"a.js": "«import 'polyfill';\n→»f();\n"},
		"JS strict":           {"a.js": "«'use strict';\n→»f();\n"},
		"JS template":         {"a.js": "function f() { console.log(`a ${i«→++»}`); }\n"},
		"JS precedence":       {"a.js": "x = «(a + b)→a + b» * c;\n"},
		"TS property":         {"a.ts": "class A { constructor(private «a→b»: number) {} }\n"},
		"C macro space":       {"a.c": "#define F«→ »(x) x\n"},
		"C directive end":     {"a.c": "#define A 1«\n→ »int x;\n"},
		"C spliced comment":   {"a.c": "void f(void) {\n// a«→\\»\ng();\n}\n"},
		"C format":            {"a.c": "void f(void) { serverLog(LL_WARNING, \"a %«d→s»\", n); }\n"},
		"C lone log":          {"a.c": "void f(void) { if (a) «serverLog(LL_WARNING, \"a\"); →»g(); }\n"},
		"C own headers":       {"a.c": "«#include \"a.h\"\n#include \"b.h\"→#include \"b.h\"\n#include \"a.h\"»\n"},
		"C++ temporary":       {"a.cc": "void f() { lock_guard« g→»(mu); h(); }\n"},

		"unknown language":  {"move.lua": "-- «old→new»\nreturn 1\n"},
		"YAML block":        {"a.yml": "script: |\n  # «old→new»\n"},
		"go directive":      {"go.mod": "module a\ngo «1.21→1.22»\n"},
		"replace":           {"go.mod": "module a\n«→replace x.io/b => ../b\n»"},
		"major":             {"package.json": "{\n  \"dependencies\": {\n    \"b\": \"^«4→5».0.0\"\n  }\n}\n"},
		"major before one":  {"Cargo.toml": "[dependencies]\nb = \"«0.3→0.4»\"\n"},
		"major in lock":     {"Cargo.lock": "name = \"b\"\nversion = \"«1→2».0.0\"\n"},
		"feature":           {"Cargo.toml": "[dependencies]\nb = { version = \"1.«2→3»\", features = [«→\"x\"»] }\n"},
		"edition":           {"Cargo.toml": "[package]\nedition = \"«2018→2021»\"\n"},
		"other image":       {"Dockerfile": "FROM «debian→alpine»:3\n"},
		"major image":       {"deploy/db.yml": "image: postgres:«15→16»\n"},
		"replicas":          {"deploy/db.yml": "replicas: «3→1»\n"},
		"deployment remark": {"deploy/db.yml": "# «old→new»\n"},
		"moved into tests":  {"a.go": "«package a\nfunc F() { g() }\n→»", "a_test.go": "«→package a\nfunc F() { g() }\n»"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if scope := scopeOf(t, edited); scope.Verdict != VerdictPlan {
				t.Errorf("skipped: %s", scope.Reason)
			}
		})
	}
}

func TestABumpNamesItsImportersUnlessItIsCritical(t *testing.T) {
	repo := commitEdits(t, files{
		"go.mod": "module a\nrequire x.io/bolt «v1.2.0→v1.3.0»\n",
		"db.go":  "package a\nimport \"x.io/bolt/v\"\n", "other.go": "package a\n// x.io/bolt is elsewhere\n",
	})
	if got := analyze(t, repo, Request{}).Reason; !strings.HasSuffix(got, "x.io/bolt moves from v1.2.0 to v1.3.0, and is imported by db.go.") {
		t.Errorf("reason: %s", got)
	}
	for _, critical := range []string{"x.io/bolt", "x.io/*", "bolt"} {
		if scope := analyze(t, repo, Request{CriticalDependencies: []string{critical}}); scope.Verdict != VerdictPlan || !strings.Contains(scope.Reason, "critical") {
			t.Errorf("with %s: %s", critical, scope.Reason)
		}
	}
}

func TestWeakenedTestsAreSkippedAndSaid(t *testing.T) {
	for name, edited := range map[string]files{
		"deleted":   {"a_test.go": "«package a\nfunc TestA(t *testing.T) {}\n→»", "a.go": "package a\n"},
		"assertion": {"a_test.go": "package a\nfunc TestA(t *testing.T) {\n«require.NoError(t, f())\n→»}\n"},
		"skipped":   {"a_test.go": "package a\nfunc TestA(t *testing.T) {\n«→t.Skip(\"slow\")\n»}\n"},
		"inline":    {"a.rs": "#[cfg(test)]\nmod t {\n#[test]\nfn a() {\n«assert!(f());\n→»}\n}\n"},
	} {
		t.Run(name, func(t *testing.T) {
			if scope := scopeOf(t, edited); scope.Verdict != VerdictSkip || !scope.WeakensTests || !strings.Contains(scope.Reason, "weakens tests") {
				t.Errorf("got %s: %s", scope.Verdict, scope.Reason)
			}
		})
	}
}

func TestIgnoredPaths(t *testing.T) {
	repo := commitEdits(t, files{"tools/gen/a.go": "package a\nvar x = «1→2»\n"})
	for glob, want := range map[string]Verdict{"tools": VerdictSkip, "tools/": VerdictSkip, "**/a.go": VerdictSkip, "tool": VerdictPlan} {
		if got := analyze(t, repo, Request{Ignore: []string{glob}}).Verdict; got != want {
			t.Errorf("ignoring %s: %s", glob, got)
		}
	}
	if _, err := Analyze(t.Context(), Request{Dir: repo.Dir, Ignore: []string{"["}}); err == nil {
		t.Error("a broken glob was accepted")
	}
}
