package language

import "github.com/testplan/testplan/internal/code/words"

// C and C++ are one family. A .h file counts as C, though it may be parsed as C++.
const (
	C   Language = "c"
	CPP Language = "cpp"
)

var c = Facts{
	ID: C, Name: "C", Extensions: []string{".c", ".h"},
	Import: cImport,
	Files: Files{
		Manifests: words.Of("vcpkg.json conanfile.txt"),
		Build:     words.Of("cmakelists.txt configure configure.ac makefile.am meson.build"),
		Tooling:   words.Of(".clang-format .clang-format-ignore .clang-tidy"),

		Declarations: []string{".h"},
		Benchmarks:   benchmarkFiles,
	},
	Comments:  cComments,
	Tests:     cTests,
	Semantics: Semantics{Locking: LockFunctions},
	Skeleton:  Skeleton{Template: "c"},
}

var cppHeaders = []string{".hh", ".hpp", ".hxx", ".h++", ".ipp", ".inl", ".tcc"}

var cpp = Facts{
	ID: CPP, Name: "C++", Extensions: append([]string{".cc", ".cpp", ".cxx", ".c++"}, cppHeaders...), Family: C,
	Import:    cImport,
	Files:     Files{Declarations: cppHeaders, Benchmarks: benchmarkFiles},
	Comments:  cComments,
	Tests:     cTests,
	Semantics: Semantics{Locking: LockDeclarations},
	Skeleton:  Skeleton{Template: "cpp", Test: "{Camel}"},
}

var cImport = pattern(`^ # include\b`)

var cComments = Comments{Line: "//", Open: "/*", Close: "*/", Directive: pattern(`^/\*(!\w*:?re2c|\[clinic)`)}

var cTests = Tests{
	Files:    testFiles,
	Programs: true,

	Opener:      pattern(`^[A-Z_]*TEST[A-Z_]*$`),
	Name:        pattern(`^(test|Test|TEST)`, `(_test|Test)$`),
	Declaration: pattern(`\bTEST(?:_[FP])? \((?: \w+ , (\w+))?`),

	// Automake, Meson and CTest take the exit status 77 for a skip.
	SetUp: pattern(`^SetUp`),

	Skip:      pattern(`\bDISABLED_`, `\bGTEST_SKIP\b`, `^return\s+77\b`),
	Assertion: pattern(`\b[A-Z_]*(CHECK|FAIL)[A-Z_]* \(`, `\w[aA]ssert\w* \(`, namedAssertion),
	Failure:   pattern(`\babort \(`, `\b(return\s|exit \() (-? 1\b|EXIT_FAILURE)`),
}
