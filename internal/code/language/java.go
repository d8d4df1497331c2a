package language

import "github.com/testplan/testplan/internal/code/words"

// Java is the Java language.
const Java Language = "java"

var java = Facts{
	ID: Java, Name: "Java", Extensions: []string{".java"},
	Import: pattern(`^ import\s`),
	Files: Files{
		Manifests: words.Of("pom.xml build.gradle build.gradle.kts libs.versions.toml gradle.lockfile"),
		Build:     words.Of("gradle.properties gradle-wrapper.properties settings.gradle settings.gradle.kts"),
		Tooling:   words.Of("checkstyle.xml"),

		BuildsManuals: true,
	},
	Comments: Comments{
		Line: "//", Open: "/*", Close: "*/",
		// Java reads these escapes before it looks for the end of a comment.
		Directive: pattern(`(?i)\\u+00(0a|0d|2a|2f)`,
			`^//(DEPS|JAVA|JAVA_OPTIONS|SOURCES|FILES|REPOS)\s`, `^//+usr/bin/env`),
	},
	Tests: Tests{
		Files:    suffixes("Test", "Tests"),
		NotFiles: pattern(`(^|/)main/`),

		Attribute:          pattern(`^@[\w.]*Test(Factory|Template)?\b`),
		Name:               pattern(`^test`),
		NotCase:            pattern(`^@([\w.]+\.)?(Before|After|DataProvider)`),
		NameNeedsSignature: true,
		Declaration:        pattern(`@ (?:Parameterized)?Test\b(?:[^{]*?\bvoid\s+(\w+))?`),

		SetUp: pattern(`^setUp$`, `^@([\w.]+\.)?Before`),

		Skip: pattern(
			`@ ([\w.]+\.)?(Ignore|Disabled)\b`, `@ Test \(.*\benabled = false`,
			`\bassume(True \( false|False \( true)\b`),
		NeedsAttribute: pattern(`^org\.junit\.(Test$|jupiter\.)`),
		MaySkip:        pattern(`@ (Disabled|Enabled)(If|On|For)\w*`, `\bassume[A-Z]\w* \(`),
		Assertion:      pattern(`\bassert\s`, `\bfail \(`, `@ Test \(.*\bexpected\w* =`, namedAssertion),
		Failure:        pattern(`\bnew\s+AssertionError\b`, `\. until\w* \(`),
	},
	Semantics: Semantics{ReentrantLocks: true, Printers: words.Of("toString")},
	Skeleton:  Skeleton{Template: "java", Test: "test{Camel}"},
}
