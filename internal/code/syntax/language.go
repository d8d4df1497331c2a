package syntax

import (
	"iter"
	"path"
)

// Language is a language that has a parser. The zero value is any other.
type Language string

// The languages.
const (
	Go         Language = "go"
	Rust       Language = "rust"
	Java       Language = "java"
	Python     Language = "python"
	TypeScript Language = "typescript"
	JavaScript Language = "javascript"
	C          Language = "c"
	CPP        Language = "cpp"
)

// LanguageOf names a file's language from its extension. A .h file counts as C, though it may be parsed as C++.
func LanguageOf(file string) Language {
	switch path.Ext(file) {
	case ".go":
		return Go
	case ".rs":
		return Rust
	case ".java":
		return Java
	case ".py", ".pyi":
		return Python
	case ".ts", ".tsx", ".mts", ".cts":
		return TypeScript
	case ".js", ".jsx", ".mjs", ".cjs":
		return JavaScript
	case ".c", ".h":
		return C
	case ".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".hxx", ".h++", ".ipp", ".inl", ".tcc":
		return CPP
	}
	return ""
}

// Family is the same for languages that call each other directly: C with C++, and JavaScript with TypeScript.
func (l Language) Family() Language {
	switch l {
	case CPP:
		return C
	case TypeScript:
		return JavaScript
	}
	return l
}

// Identifiers yields the text of each identifier.
func (ts Tokens) Identifiers() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, token := range ts {
			if token.Kind == Ident && !yield(token.Text) {
				return
			}
		}
	}
}
