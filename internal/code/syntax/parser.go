package syntax

import (
	"context"
	"errors"
	"go/ast"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/syntax/cst"
)

// TreeSitter reports whether this build can parse languages other than Go.
const TreeSitter = cst.Available

// ErrNoParser reports a language that this build cannot parse.
var ErrNoParser = errors.New("no parser for this language")

// Parser parses files. The zero value is ready, and is safe for concurrent use.
type Parser struct{ pool cst.Pool }

// Concrete is the parser's own tree, which is too heavy to keep. Go has the first form, and the rest the second.
type Concrete struct {
	// Go counts positions from 1, so a position is an offset plus one.
	Go   *ast.File
	Root cst.Node
}

// Parse parses source in the language that name has. Syntax errors are no error: they are in File.Unparsed.
func (p *Parser) Parse(ctx context.Context, name, source string) (*File, error) {
	file, _, err := p.ParseConcrete(ctx, name, source)
	return file, err
}

// ParseConcrete is Parse for a caller that needs every detail.
func (p *Parser) ParseConcrete(ctx context.Context, name, source string) (*File, Concrete, error) {
	lang := language.Of(name)
	if lang == Go {
		file, tree := parseGo(source)
		return file, Concrete{Go: tree}, nil
	}
	if _, known := grammars[lang]; !known || !TreeSitter {
		return nil, Concrete{}, ErrNoParser
	}
	file := &File{Language: lang, Source: source}
	if lang.Family() == C {
		file.lexC()
	}
	if path.Ext(name) == ".h" && looksLikeCPP(file.Tokens) {
		file.Language = CPP
	}
	root, err := p.pool.Parse(ctx, grammarOf(file.Language, name), forOldGrammars(file))
	if err != nil {
		return nil, Concrete{}, err
	}
	readTree(file, root)
	return file, Concrete{Root: root}, nil
}

// Close ends the parser's child processes.
func (p *Parser) Close() { p.pool.Close() }

// grammars has, for each language that tree-sitter parses, its grammar and the reader of its declarations.
var grammars = map[Language]struct {
	grammar cst.Grammar
	read    func(treeReader, cst.Node, place)
}{
	Rust:       {cst.Rust, treeReader.rustItems},
	Java:       {cst.Java, treeReader.javaMembers},
	Python:     {cst.Python, treeReader.pythonStatements},
	TypeScript: {cst.TypeScript, treeReader.scriptStatements},
	JavaScript: {cst.JavaScript, treeReader.scriptStatements},
	C:          {cst.C, treeReader.cFile},
	CPP:        {cst.CPP, treeReader.cFile},
}

func grammarOf(lang Language, name string) cst.Grammar {
	if path.Ext(name) == ".tsx" {
		return cst.TSX
	}
	return grammars[lang].grammar
}

func looksLikeCPP(tokens Tokens) bool {
	for i := 1; i < len(tokens); i++ {
		isNamed := tokens[i].Kind == Ident && (tokens[i-1].Text == "class" || tokens[i-1].Text == "namespace")
		if isNamed || tokens[i].Text == "::" {
			return true
		}
	}
	return false
}

// isAnnotationMacro recognises the macros that decorate a C or C++ declaration, such as GUARDED_BY and DLL_EXPORT.
func isAnnotationMacro(name string) bool {
	endings := [...]string{
		"GUARDED_BY", "LOCKS_REQUIRED", "LOCKS_EXCLUDED", "ACQUIRED_BEFORE", "ACQUIRED_AFTER",
		"_EXPORT", "_API", "_INLINE", "_NODISCARD",
	}
	return name[0] <= 'Z' && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == "" &&
		slices.ContainsFunc(endings[:], func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// forOldGrammars hides what the grammars trip over, and keeps every offset. Tokens still come from the true source.
func forOldGrammars(file *File) string {
	source := file.Source
	if file.Language == Rust {
		source = strings.ReplaceAll(source, "try!", "tri!")
	}
	if file.Language.Family() != C && utf8.ValidString(source) {
		return source
	}
	masked := []byte(source)
	if !utf8.Valid(masked) {
		for i, b := range masked {
			if b >= utf8.RuneSelf {
				masked[i] = 'x'
			}
		}
	}
	for i, token := range file.Tokens {
		if token.Kind == Ident && isAnnotationMacro(token.Text) && !inDirective(source, token) {
			end := file.Tokens[i+file.Tokens[i+1:].Bracketed()].End()
			copy(masked[token.Offset:], strings.Repeat(" ", end-int(token.Offset)))
		}
	}
	return string(masked)
}

func inDirective(source string, token Token) bool {
	line := source[strings.LastIndexByte(source[:token.Offset], '\n')+1:]
	return strings.HasPrefix(strings.TrimLeft(line, " \t"), "#")
}
