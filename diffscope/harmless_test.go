package diffscope

import (
	"hash/crc32"
	"strings"
	"testing"
)

func goFile(code string) files { return files{"store/a.go": "package store\n\n" + code + "\n"} }

// sampleIfShort skips all but one in ten of a large table's cases in a short run, and always the same ones.
func sampleIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() && crc32.ChecksumIEEE([]byte(t.Name()))%10 != 0 {
		t.Skip("not in the short run's sample")
	}
}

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
		"Go log text":     {"log text", goFile(`func f() { s.lg.Info("«old→new»", zap.Int("k", s.count())) }`)},
		"Go private": {"private names", files{
			"a.go": "package a\nfunc «old→fresh»() {}\n", "b.go": "package a\nfunc B() { «old→fresh»() }\n", "c/c.go": "package c\nfunc old() {}\n",
		}},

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
		"Rust printed":     {"local names", files{"a.rs": "fn f() { let «n→m» = 1; println!(\"{}\", «n→m»); }\n"}},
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

		"go.mod":            {"dependency versions", files{"go.mod": "module a\nrequire x.io/b «v1.2.0→v1.3.0»\n", "go.sum": "«a→b»"}},
		"Cargo":             {"dependency versions", files{"Cargo.toml": "[dependencies]\nb = { version = \"«1.2→1.3»\", features = [] }\n"}},
		"dev major":         {"dependency versions", files{"package.json": "{\n  \"devDependencies\": {\n    \"jest\": \"^«28→29».0.0\"\n  }\n}\n"}},
		"pip":               {"dependency versions", files{"requirements.txt": "b==«1.2→1.3»\n"}},
		"image":             {"dependency versions", files{"Dockerfile": "FROM golang:«1.22→1.23» AS build\n"}},
		"digest":            {"dependency versions", files{"Dockerfile": "FROM a.io/static@sha256:«1a→2b»\n"}},
		"toolchain":         {"dependency versions", files{".go-version": "1.26.«1→2»\n"}},
		"sister crate":      {"version number", files{"Cargo.toml": "[dependencies]\nb = { path = \"b\", version = \"0.«1→2».0\" }\n"}},
		"after cgo":         {"comments", goFile("import \"C\"\n\n// «old→new»\nvar x = 1")},
		"own crate":         {"version number", files{"Cargo.toml": "[package]\nversion = \"«0.1.0→1.0.0»\"\n"}},
		"zerolog":           {"log text", goFile("func f() { log.Info().Str(\"k\", v).Msg(\"«old→new»\") }")},
		"logrus":            {"log text", goFile("func f() { log.WithError(err).Warn(\"«old→new»\") }")},
		"klog":              {"log text", goFile("func f() { klog.V(2).InfoS(\"«old→new»\", \"k\", v) }")},
		"slog":              {"log text", goFile("func f() { slog.InfoContext(ctx, \"«old→new»\", \"k\", v) }")},
		"Go logger getter":  {"log text", goFile("func f() { s.Logger().Info(\"«old→new»\") }")},
		"tracing":           {"log text", files{"a.rs": "fn f() { tracing::warn!(%id, n = 1, \"«old→new»\"); }\n"}},
		"Rust slog":         {"log text", files{"a.rs": "fn f() { info!(self.logger, \"«old→new»\"; \"k\" => v); }\n"}},
		"Rust match arm":    {"log text", files{"a.rs": "fn f() { match r { Err(e) => error!(\"«old→new» {e}\"), _ => {} } }\n"}},
		"Rust last line":    {"log text", files{"a.rs": "fn f() { if a { log::debug!(\"«old→new»\") } }\n"}},
		"java.util.logging": {"log text", files{"A.java": "class A { void f() { LOGGER.log(Level.WARNING, \"«old→new»\", e); LOGGER.fine(\"«a→b»\"); } }\n"}},
		"Flogger":           {"log text", files{"A.java": "class A { void f() { logger.atInfo().log(\"«old→new» %s\", x); } }\n"}},
		"Java lambda":       {"log text", files{"A.java": "class A { void f() { x.each(e -> log.info(\"«old→new»\")); } }\n"}},
		"Python format":     {"log text", files{"a.py": "def f(k):\n    self._log.warning(\"«old→new» {}\".format(k))\n    _LOGGER.debug(f\"«a→b» {k}\")\n"}},
		"Python joined":     {"log text", files{"a.py": "def f(k):\n    logging.error(\"«old→new» \" + k)\n"}},
		"pino":              {"log text", files{"a.ts": "export function f() { this.logger.info({ id }, `«old→new» ${id}`); }\n"}},
		"NestJS":            {"log text", files{"a.ts": "export function f() { this.logger.log('«old→new»'); }\n"}},
		"glog":              {"log text", files{"a.cc": "void f() { LOG(WARNING) << \"«old→new» \" << n << \"«a→b»\"; VLOG(2) << \"«a→b»\"; }\n"}},
		"spdlog":            {"log text", files{"a.cc": "void f() { spdlog::info(\"«old→new» {}\", n); SPDLOG_WARN(\"«a→b»\"); }\n"}},
		"kernel":            {"log text", files{"a.c": "void f(void) { pr_warn(\"«old→new» %d\", n); }\n"}},
		"syslog":            {"log text", files{"a.c": "void f(void) { syslog(LOG_ERR, \"«old→new» %d\", n); }\n"}},
		"Postgres":          {"log text", files{"a.c": "void f(void) { elog(DEBUG1, \"«old→new» %d\", n); }\n"}},
		"black":             {"formatting", files{"a.py": "«from a import b, c→from a import (\n    b,\n    c,\n)»\nx = «b + \\\n  c→(\n    b + c\n)»\n"}},
		"black quotes":      {"formatting", files{"a.py": "x = «'it/s'→\"it/s\"»\ny = «'a\\n'→\"a\\n\"»\n"}},
		"prettier arrow":    {"formatting", files{"a.js": "export const f = «x→(x)» => x + 1«→;»\n"}},
		"prettier path":     {"formatting", files{"a.ts": "export const p = «'a/b'→\"a/b\"»;\n"}},
		"prettier members":  {"formatting", files{"a.ts": "export interface A { a: string«,→;» b: number«→;» }\n"}},
		"prettier import":   {"formatting", files{"a.ts": "import {a} from «'./a'→\"./a\";»\na();\n"}},
		"rustfmt where":     {"formatting", files{"a.rs": "fn f<T>(t: T)« →\n»where T: A«→,\n» {}\n"}},
		"Java layout":       {"formatting", files{"A.java": "class A {« →\n  »int[] a = {1, 2«→,»}; }\n"}},
		"clang-format":      {"formatting", files{"a.c": "int« *→* »f(void)«\n→ »{ return 0; }\n"}},
		"Go groups":         {"imports", goFile("«import \"b\"\nimport \"a\"→import (\n\"a\"\n\n\"b\"\n)»\nvar x = a.A + b.B")},
		"TS sorted":         {"imports", files{"a.ts": "«import { b, a } from 'path';\nimport c from 'node:fs';→import c from 'node:fs';\nimport { a, b } from 'path';»\nc(a, b);\n"}},
		"Java sorted":       {"imports", files{"A.java": "«import b.B;\nimport static a.A.*;→import static a.A.*;\nimport b.B;»\nclass A { B b; }\n"}},
		"Python private":    {"private names", files{"a.py": "def «_f→_g»():\n    pass\ndef h():\n    «_f→_g»()\n"}},
		"Rust private":      {"private names", files{"a.rs": "impl A { fn «f→g»(&self) {}\n pub fn h(&self) { self.«f→g»(); } }\n"}},
		"TS private":        {"private names", files{"a.ts": "export class A { private «f→g»() {}\n h() { this.«f→g»(); } }\n"}},
		"JS private":        {"private names", files{"a.js": "function «f→g»() {}\nexport function h() { «f→g»(); }\n"}},
		"C static":          {"private names", files{"a.c": "static int «f→g»(void) { return 1; }\nint h(void) { return «f→g»(); }\n"}},
		"Go field":          {"private names", goFile("type T struct{ «n→count» int }\nfunc F(t T) T { return T{«n→count»: t.«n→count»} }")},
		"crate and lock": {"version number", files{
			"Cargo.toml": "[package]\nname = \"a\"\nversion = \"«0.9.0→1.0.0»\"\n",
			"Cargo.lock": "[[package]]\nname = \"a\"\nversion = \"«0.9.0→1.0.0»\"\n",
		}},
		"CMake":              {"version number", files{"CMakeLists.txt": "project(a VERSION «1.2.3→1.3.0» LANGUAGES C)\n"}},
		"image variant kept": {"dependency versions", files{"Dockerfile": "FROM postgres:15.«1→2»-alpine3.«18→19»\n"}},
		"manifest comment":   {"comments", files{"Cargo.toml": "[dependencies]\n# «old→new»\nb = \"1\"\n"}},
		"Go test helper": {"tests", files{
			"go.mod":        "module x.io/a\n",
			"a_test.go":     "package a\nimport \"x.io/a/testutil\"\n",
			"testutil/u.go": "package testutil\nconst N = «1→2»\n",
		}},
		"vendored": {"dependency versions", files{
			"go.mod": "module a\nrequire x.io/b «v1.2.0→v1.3.0»\n", "vendor/x.io/b/b.go": "package b\nvar B = «1→2»\n",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			sampleIfShort(t)
			t.Parallel()
			scope := scopeOf(t, c.files)
			if scope.Verdict != VerdictSkip || !strings.Contains(scope.Reason, c.reason) || scope.Advice == "" || scope.WeakensTests {
				t.Errorf("got %s: %s; want a skip for %s", scope.Verdict, scope.Reason, c.reason)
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

func TestWeakeningIsKnownInEachLanguage(t *testing.T) {
	for _, c := range []struct {
		file, before, after string
		want                bool
	}{
		{"a_test.go", "require.Len(t, x, 1)", "assert.Equal(t, 1, len(x))", false},
		{"a_test.go", "", "func TestSlow(t *testing.T) {\nt.Skip()", false},
		{"a.rs", "f().unwrap();", "f();", false},
		{"a.rs", "", "# [ ignore ]", true},
		{"a.rs", "#[test]", "#[cfg(feature = \"slow\")]\n#[test]", true},
		{"a.rs", "", "#[cfg(test)]\nfn settle() {}", false},
		{"ATest.java", "assertEquals(1, n);", "", true},
		{"ATest.java", "", "@DisabledOnOs(MAC)", true},
		{"test_a.py", "def test_a():", "def check_a():", true},
		{"test_a.py", "", "@pytest.mark.skipif(MAC)", true},
		{"a.test.ts", "it('a', () => {", "it.skip('a', () => {", true},
		{"a.test.ts", "describe('a', () => {", "describe.only('a', () => {", true},
		{"a_test.cc", "TEST(A, B) {", "TEST(A, DISABLED_B) {", true},
		{"tests/a.tcl", "assert_equal 1 $n", "", true},
	} {
		if got := weakensTests(c.file, c.before, c.after); got != c.want {
			t.Errorf("%s, from %q to %q: got %t", c.file, c.before, c.after, got)
		}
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
