package pick

import (
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/testkit/gittest"
)

// spelled lists tests, with * for a whole file.
func spelled(tests []proof.Test) string {
	var names []string
	for _, test := range tests {
		if test.Name == "" {
			test.Name = "*"
		}
		names = append(names, syntax.FullName(test.Owner, test.Name))
	}
	return strings.Join(names, ", ")
}

func TestAFileRunsWholeIfItMayHoldATestThatCannotBeNamed(t *testing.T) {
	const js, py, rs, java = "a.test.js", "test_a.py", "tests/a.rs", "src/test/java/ATest.java"
	known := map[string]string{js: "it('ok', () => {});\n", py: "def test_ok(): pass\n", rs: "#[test] fn ok() {}\n"}
	repo := gittest.New(t)
	tree, err := source.Open(t.Context(), repo.Open(), repo.Commit("Start", gittest.Files{"Cargo.toml": ""}))
	if err != nil {
		t.Fatal(err)
	}
	defer tree.Close()
	for _, c := range []struct{ path, code, want string }{
		{js, "test('a', { timeout: 5 }, () => {})", "ok, *"},
		{js, "it('a', () => {}).timeout(5)", "ok, *"},
		{js, "describe('d', () => { it('a', named) })", "ok, *"},
		{js, "for (const n of all) it('a', () => {})", "ok, *"},
		{js, "it(`a ${n}`, () => {})", "ok, *"},
		{js, "it('a' + 'b', () => {})", "ok, *"},
		{js, "it(name, () => {})", "ok, *"},
		{js, `it('a\tb', () => {})`, "ok, *"},
		{js, "it.each(rows)('a $Size', () => {})", "ok, *"},
		{js, "it.each`a\n${1}`('a $a', () => {})", "ok, *"},
		{js, "test.describe('d', () => { test('a', () => {}) })", "ok, *"},
		{js, "behavesLikeAStore(disk)", "ok, *"},
		{js, "const done = test('a', () => {})", "ok, *"},
		{js, `it('doesn\'t say "no"', () => {})`, `ok, doesn't say "no"`},
		{js, "it.only(`<a>`, () => {}); test.concurrent('5%d', async () => {})", "ok, <a>, 5%d"},
		{js, "describe('d', () => it('a', () => {}))", "ok, a"},
		{js, "vi.mock('a'); beforeEach(() => open()); const ok = /a/.test(b)", "ok"},

		{py, "class Base:\n def test_a(s): pass\nclass TestChild(Base): pass", "test_ok, *"},
		{py, "class TestChild(Imported):\n def test_a(s): pass", "test_ok, TestChild.test_a, *"},
		{py, "class A(TestCase):\n @parameterized.expand(rows)\n def test_a(s, n): pass", "test_ok, *"},
		{py, "test_a = make(1)", "test_ok, *"},
		{py, "from shared import test_a", "test_ok, *"},
		{py, "for n in rows: globals()[n] = make(n)", "test_ok, *"},
		{py, "class A(unittest.TestCase):\n def test_a(s): pass", "test_ok, A.test_a"},
		{py, "class ATests(DbCase):\n def test_a(s): pass", "test_ok, ATests.test_a, *"},
		{py, "@patch('a')\nclass TestA:\n def test_a(s): pass", "test_ok, TestA.test_a"},
		{py, "from web import TestClient\nclient = TestClient(app)", "test_ok"},
		{py, "from unittest import TestCase\ntest_rows = [1]\nclass Fake(Store): pass\nunittest.main()", "test_ok"},

		{rs, "macro_rules! t { ($n:ident) => { #[test] fn $n() {} } }\nt!(a);", "ok, *"},
		{rs, "#[test_matrix([1, 2])] fn a(n: u8) {}", "ok, *"},
		{rs, "mod a { #[test] fn ok() {} pub(crate) mod b { #[tokio::test] async fn ok() {} } }", "ok, a.ok, a::b.ok"},
		{rs, "#[rstest] #[case(1)] fn a(#[case] n: u8) {} #[test_case(1)] fn b(n: u8) {}", "ok, a, b"},
		{rs, "thread_local! { static A: u8 = 1; } #[allow(unused)] fn help() { a!(); }", "ok"},
		{"src/a.rs", "#[cfg(test)] mod t { #[test] fn a() {} proptest! { #[test] fn b(n in 0..1) {} } }", "t.a, *"},
		{"src/a.rs", "bitflags! { struct A; } #[cfg(test)] mod t { #[test] fn a() {} }", "t.a"},

		{java, "class ATest extends Contract { @Test void a() {} }", "ATest.a, *"},
		{java, "class ATest { @Test void a() {} @Property void b(int n) {} }", "ATest.a, *"},
		{java, "class ATest { abstract class B { @Test void a() {} } @Nested class C extends B {} }", "*"},
		{java, "class ATest { @BeforeEach void b() {} @ParameterizedTest void a(int n) {} }", "ATest.a"},
	} {
		tests, err := In(t.Context(), tree, proof.File{Path: c.path, Content: known[c.path] + c.code + "\n"})
		if got := spelled(tests); err != nil || got != c.want {
			t.Errorf("%s\ngot %s, %v; want %s", c.code, got, err, c.want)
		}
	}
}

func TestAnEditRunsTheWholeFileOnlyIfItTouchesATestThatCannotBeNamed(t *testing.T) {
	// In each file, the change turns 1 into 2.
	files := map[string]struct{ code, want string }{
		"a.test.js":    {"it('a', () => { is(1) }); it('b', other)", "a"},
		"b.test.js":    {"function named() { is(1) }\nit('c', named); it('d', () => {})", "*"},
		"c.test.js":    {"describe.each([1])('n', () => { it('e', () => {}) })", "*"},
		"test/d.js":    {"it('f', { timeout: 1 }, () => {})", "*"},
		"test/help.js": {"use(1)", ""},
		"test_a.py":    {"class B:\n def test_a(s): assert 1\nclass TestA(B): pass", "*"},
		"test_b.py":    {"class TestB(C):\n def test_b(s): assert 1", "TestB.test_b"},
		"test_c.py":    {"class TestC(C):\n size = 1", "*"},
		"src/a.rs":     {"macro_rules! t { ($n:ident) => { #[test] fn $n() { is(1) } } }\nt!(a);", "*"},
		"src/b.rs":     {"fn b() { is(1) }\n#[cfg(test)] mod t { cases!(b); }", ""},
		"a_test.cc":    {"TEST(A, a) {}\nTEST_P(B, b) {}\nINSTANTIATE_TEST_SUITE_P(All, B, Values(1));\n", "B.b"},
		"src/test/java/ATest.java": {
			`class ATest { static A rows() { return of(1); } @ParameterizedTest @MethodSource("rows") void a() {} }`,
			"ATest.a",
		},
	}
	before, after := gittest.Files{}, gittest.Files{}
	for path, file := range files {
		before[path], after[path] = file.code, strings.ReplaceAll(file.code, "1", "2")
	}
	tests, _ := picked(t, before, after)
	byPath := map[string][]proof.Test{}
	for _, test := range tests {
		byPath[test.Path] = append(byPath[test.Path], test)
	}
	for path, file := range files {
		if got := spelled(byPath[path]); got != file.want {
			t.Errorf("%s: got %s, want %s", path, got, file.want)
		}
	}
}

func TestACopyOfATestInAnotherModuleIsNew(t *testing.T) {
	const one = "mod one { use a::size; #[test] fn same() { size(); } }\n"
	const two = "mod two { use b::size; #[test] fn same() { size(); } }\n"
	tests, _ := picked(t, gittest.Files{"tests/a.rs": one}, gittest.Files{"tests/a.rs": one + two})
	if got := spelled(tests); got != "one.same, two.same" {
		t.Errorf("got %s", got)
	}
}
