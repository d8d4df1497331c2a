package language

import "github.com/testplan/testplan/internal/code/words"

// Go is the Go language.
const Go Language = "go"

var golang = Facts{
	ID: Go, Name: "Go", Extensions: []string{".go"},
	Import: pattern(`^ (import\s+)?([\w.]+\s+)?"[^"]+" (//.*)?$`),
	Files: Files{
		Manifests: words.Of("go.mod go.sum go.work.sum"),
		Build:     words.Of(".go-version go.work .goreleaser.yml .goreleaser.yaml"),
		Tooling:   words.Of(".golangci.* staticcheck.conf"),
	},
	Comments: Comments{
		Line: "//", Open: "/*", Close: "*/",
		Directive: pattern(`^//(go:|export\s|extern\s|line\s|sys)`, `^/\*line\s`, `^// \+\w`, `^//encore:`),
	},
	Tests: Tests{
		Files:      suffixes("_test"),
		BesideCode: true,

		Name:               pattern(`^(Test|Fuzz)($|\P{Ll})`),
		NotCase:            pattern(`^TestMain$`),
		NameNeedsSignature: true,
		Called:             pattern(`^(Test|Benchmark|Fuzz)`),
		CalledWith:         pattern(`\btesting \.`),
		Declaration:        pattern(`\bfunc\s+(?:\([^()]*\) )?((?:Test|Fuzz)\w*)`),

		SetUp:        pattern(`^Setup(Test|Suite)$`),
		PackageSetUp: pattern(`^(init|TestMain)$`),

		Skip:           pattern(`\b(t|tt|tb|b|f|T \( \)) \. Skip(f|Now)? \(`),
		BuildCondition: pattern(`(?m)^//go:build\b.*`),
		NeverBuilt:     pattern(`(?m)^//go:build (ignore|never|false) $`),

		Assertion: pattern(
			`\b(t|tt|tb|b|f|T \( \)) \. (Fatalf?|Errorf?|Fail|FailNow) \(`,
			`\b(assert|require|should|Assert \( \)|Require \( \)) \. \w+ \(`,
			`\b(s|suite) \. (Equal|NotEqual|NoError|True|False|Nil|NotNil|ErrorIs) \(`,
			namedAssertion),
		Failure: pattern(`\bpanic \(`),
		Handle:  pattern(`\btesting \. (T|TB|F)\b`),
	},
	Semantics: Semantics{
		PrivateByDefault: true, EncodesOnlyPublicFields: true, WideInt: true,
		Printers: words.Of("String GoString"),
	},
	Skeleton: Skeleton{Template: "go", Test: "Test{Camel}"},
}
