package language

import "github.com/testplan/testplan/internal/code/words"

// Rust is the Rust language.
const Rust Language = "rust"

var rust = Facts{
	ID: Rust, Name: "Rust", Extensions: []string{".rs"},
	Import: pattern(`^ (pub\s+)?(use|extern\s+crate)\s`),
	Files: Files{
		Manifests: words.Of("cargo.toml cargo.lock"),
		Build:     words.Of("rust-toolchain rust-toolchain.toml"),
		Tooling:   words.Of("rustfmt.toml .rustfmt.toml clippy.toml .clippy.toml deny.toml"),
		Testing:   words.Of("tests.rs test.rs"),
	},
	Comments: Comments{
		Line: "//", Open: "/*", Close: "*/",
		Readers: []string{"displaydoc", "docsplay", "Documented", "EnumMessage", "JsonSchema", "ToSchema"},
	},
	Tests: Tests{
		Files:  suffixes("_test", "_tests"),
		Inline: true,

		Attribute:   pattern(`^# \[ (\w+ :: )*\w*(test|test_case|quickcheck)\b`),
		Declaration: pattern(`# \[ (?:\w+ :: )?test\b(?:[^{]*?\bfn\s+(\w+))?`),

		Skip: pattern(`# \[ ignore\b`, `# \[ cfg \( (any \( \)|false|FALSE) \)`),
		MaySkip: pattern(
			`# \[ cfg_attr \(.*\bignore\b`,
			`\btest \] # \[ cfg \(`, `# \[ cfg \([^\]]*\] # \[ (\w+ :: )?test\b`),
		Assertion: pattern(`# \[ should_panic\b`, namedAssertion),
		Failure:   pattern(`\bpanic !`, `\. (unwrap|unwrap_err) \(`, `\) (\. await )?\?`),
	},
	Semantics: Semantics{
		Locking: LockGuards, LocksOwnData: true, ReleasesOnExit: true,
		PrivateByDefault: true, DecodingNeedsEveryField: true,
		Printers: words.Of("fmt"), Constructors: words.Of("new"),
	},
	Skeleton: Skeleton{Template: "rust", Test: "{snake}"},
}
