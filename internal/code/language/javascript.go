package language

import (
	"strings"

	"github.com/testplan/testplan/internal/code/words"
)

// JavaScript and TypeScript are one family.
const (
	JavaScript Language = "javascript"
	TypeScript Language = "typescript"
)

var javaScript = Facts{
	ID: JavaScript, Name: "JavaScript", Extensions: []string{".js", ".jsx", ".mjs", ".cjs"},
	Import: scriptImport,
	InertModules: strings.Fields(
		"assert buffer child_process crypto events fs http https net os path stream timers tls url util zlib"),
	Files: Files{
		Manifests: words.Of("package.json package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock"),
		Tooling:   words.Of(".eslint* eslint.config.* .prettier* prettier.config.* biome.json* .nycrc* typedoc.json"),
		Testing:   words.Of("jest.config.* vitest.config.* vitest.setup.* .mocharc* karma.conf.* playwright.config.*"),

		Benchmarks: benchmarkFiles, BuildsWebsites: true, BuildsManuals: true,
	},
	Comments:  scriptComments,
	Tests:     scriptTests,
	Semantics: scriptSemantics,
	Skeleton:  scriptSkeleton,
}

var typeScript = Facts{
	ID: TypeScript, Name: "TypeScript", Extensions: []string{".ts", ".tsx", ".mts", ".cts"}, Family: JavaScript,
	Import: scriptImport,
	Files: Files{
		Build: words.Of("tsconfig.json"),

		Benchmarks: benchmarkFiles, BuildsWebsites: true, BuildsManuals: true,
	},
	Comments:  scriptComments,
	Tests:     scriptTests,
	Semantics: scriptSemantics,
	Skeleton:  scriptSkeleton,
}

var scriptImport = pattern(`^ (import|\} from)\s`, `\brequire\(`)

var scriptSkeleton = Skeleton{Template: "script", Test: "{snake}", File: "test/{snake}.test"}

var scriptSemantics = Semantics{Printers: words.Of("toString"), Constructors: words.Of("constructor")}

var scriptComments = Comments{
	Line: "//", Open: "/*", Close: "*/",
	Directive: pattern(
		`^#!`, `^/// <`, `@jsx`, `[@#]__(PURE|NO_SIDE_EFFECTS|INLINE)__`, `webpack[A-Z]`, `@vite-ignore`, `@ngInject`,
		`\B#(if|ifdef|else|endif)\b`, `^// @(bun|flow|deno-types|ts-types)\b`),
}

var scriptTests = Tests{
	Files: testFiles,

	Opener:      pattern(`^x?(it|test)$`),
	Declaration: pattern(`(?:^|[^.\w])(?:it|test) (?:\. \w+ )?\( (?:['"\x60]([^'"\x60\n]+))?`),

	Skip:      pattern(`\b(it|test|this|t|ctx|context) \. (skip|todo|fails|failing)\b`, `\bx(it|test) \(`),
	SkipGroup: pattern(`\b(describe|suite|context) \. skip \(`, `\bx(describe|context) \(`),
	Only:      pattern(`\b(it|test|describe|suite|context) \. only \(`, `\bfdescribe \(`),
	MaySkip:   pattern(`\b(it|test|describe) \. (skipIf|runIf)\b`),
	Assertion: pattern(
		`\b(assert|expect|should) \.`, `\. should\b`, `\bt \. (is|not|true|false|same) \(`, namedAssertion),
	Failure: pattern(`\b(ok|fail|throws|rejects|\w*[eE]qual) \(`),
}
