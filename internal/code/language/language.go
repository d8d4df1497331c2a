// Package language is the table of what is known about each programming language, with a file for each.
//
// It holds data alone. The code that reads a grammar is in syntax, and a language that has none is never parsed.
package language

import (
	"path"
	"slices"

	"github.com/testplan/testplan/internal/code/words"
)

// Language is the id of a language in the table. The zero value stands for any other.
type Language string

var table = []*Facts{&golang, &rust, &java, &python, &javaScript, &typeScript, &c, &cpp}

// Facts is one entry of the table. It is read-only, and any field after Extensions may be left out.
type Facts struct {
	ID Language
	// Name is spelt as a plan shows it, such as "Go" or "C++".
	Name       string
	Extensions []string
	// Family is set where the language and another call each other directly, as C++ and C do.
	Family Language
	// Import matches a line that imports something.
	Import Pattern
	// InertModules are the standard modules whose loading changes nothing else, where an import runs code.
	InertModules []string

	Files     Files
	Comments  Comments
	Tests     Tests
	Semantics Semantics
	Skeleton  Skeleton
}

// Skeleton is how a new test starts. A language with no Template gets its tests in the nearest one that has.
type Skeleton struct {
	// Template names a file in templates/skeletons, without its extension.
	Template string
	// Test is the name of the test, in which {snake} and {Camel} stand for the scenario's name in those styles.
	Test string
	// File is the test's path in a repository that has no test to follow, with {snake} and no extension.
	// It is empty where the skeleton package has a rule of its own for the language.
	File string
}

// Files tells what a file is for from its name. Its lists hold whole names in lower case.
type Files struct {
	// Manifests declare dependencies or pin their versions.
	Manifests words.List
	// Build, Tooling and Testing are the settings of the build, of linters and formatters, and of test runners.
	Build, Tooling, Testing words.List
	// Declarations are the extensions of files that only declare code, as headers do.
	Declarations []string
	// Benchmarks mark the name of a benchmark.
	Benchmarks []Affix
	// BuildsWebsites and BuildsManuals are set where code in a top-level folder for those is seldom the product's.
	BuildsWebsites, BuildsManuals bool
}

// Comments is how a language writes comments.
type Comments struct {
	// Line starts a comment that ends with its line. Open and Close surround a block.
	Line, Open, Close string
	// DocFollows is set where documentation comes just after a declaration, and not above it.
	DocFollows bool
	// Directive matches a comment that changes what is built or run.
	Directive Pattern
	// Readers are the words of a program that reads its own documentation, as the parser generator PLY does.
	Readers []string
}

// Semantics holds the rules of a language that decide whether an edit is a hazard.
type Semantics struct {
	// Locking is how code usually takes a lock.
	Locking Locking
	// ReentrantLocks is set where a thread may take the usual lock twice.
	ReentrantLocks bool
	// LocksOwnData is set where guarded data cannot be reached without its lock.
	LocksOwnData bool
	// ReleasesOnExit is set where leaving a scope releases whatever was acquired in it.
	ReleasesOnExit bool
	// PrivateByDefault is set where a public name is a deliberate part of an API.
	PrivateByDefault bool
	// EncodesOnlyPublicFields is set where the usual encoders leave private fields out.
	EncodesOnlyPublicFields bool
	// DecodingNeedsEveryField is set where the usual decoders refuse data that lacks a field with no default.
	DecodingNeedsEveryField bool
	// WideInt is set where int has 64 bits on the usual machines.
	WideInt bool
	// Printers are the methods that print an object, and Constructors those that make one but lack its type's name.
	Printers, Constructors words.List
}

// Locking is a style of taking locks.
type Locking int

// The styles of locking.
const (
	// LockMethods is mu.Lock(), or a block such as synchronized.
	LockMethods Locking = iota
	// LockGuards is m.lock(), whose result releases the lock when it is dropped.
	LockGuards
	// LockFunctions is pthread_mutex_lock(&m), which is released by hand.
	LockFunctions
	// LockDeclarations is std::lock_guard g(m), or a macro that looks like a call and declares such a guard.
	LockDeclarations
)

var byID, byExtension = index()

func index() (map[Language]*Facts, map[string]Language) {
	facts, extensions := map[Language]*Facts{}, map[string]Language{}
	for _, entry := range table {
		facts[entry.ID] = entry
		for _, extension := range entry.Extensions {
			extensions[extension] = entry.ID
		}
	}
	return facts, extensions
}

// Of names a file's language from its extension.
func Of(file string) Language { return byExtension[path.Ext(file)] }

// All lists the languages.
func All() []Language {
	all := make([]Language, len(table))
	for i, entry := range table {
		all[i] = entry.ID
	}
	return all
}

// Families lists one language of each family.
func Families() []Language {
	return slices.DeleteFunc(All(), func(l Language) bool { return l != l.Family() })
}

// Extensions lists the extensions of all languages, each with its dot.
func Extensions() []string {
	var all []string
	for _, entry := range table {
		all = append(all, entry.Extensions...)
	}
	return all
}

var unknown Facts

// Facts returns the language's entry, which is empty for one that is not in the table.
func (l Language) Facts() *Facts {
	if facts, ok := byID[l]; ok {
		return facts
	}
	return &unknown
}

// Family is the same for languages that call each other directly.
func (l Language) Family() Language {
	if family := l.Facts().Family; family != "" {
		return family
	}
	return l
}

// IsDeclarations reports whether a file only declares code, as a header does.
func IsDeclarations(file string) bool {
	return slices.Contains(Of(file).Facts().Files.Declarations, path.Ext(file))
}
