package syntax

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"path"
	"strconv"
	"strings"

	"github.com/testplan/testplan/internal/code/language"
)

// goReader turns a go/ast tree into a File.
type goReader struct {
	file *File
	// base turns positions into offsets, and near is the tokens of the declaration that is being read.
	base int
	near Tokens
}

func parseGo(source string) (*File, *ast.File) {
	file := &File{Language: Go, Source: source}
	content := []byte(source)
	file.Tokens, file.Comments = scanGo(source, content)
	positions := token.NewFileSet()
	reader := goReader{file: file, base: positions.Base()}
	tree, err := parser.ParseFile(positions, "", content, parser.SkipObjectResolution)
	var problems scanner.ErrorList
	if errors.As(err, &problems) {
		// The parser gives up after a few errors, so all that follows the first is suspect.
		first := 1 + strings.Count(source[:min(problems[0].Pos.Offset, len(source))], "\n")
		file.Unparsed = []Lines{{first, 1 + strings.Count(source, "\n")}}
	}
	file.Package = tree.Name.Name
	for _, decl := range tree.Decls {
		reader.near = file.Tokens.Between(int(decl.Pos())-reader.base, int(decl.End())-reader.base)
		ast.Walk(&localFinder{goReader: reader}, decl)
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			reader.function(decl)
		case *ast.GenDecl:
			reader.declarations(decl)
		}
	}
	return file, tree
}

func scanGo(source string, content []byte) (tokens, comments Tokens) {
	tokens = make(Tokens, 0, len(source)/5)
	positions := token.NewFileSet().AddFile("", -1, len(content))
	var scan scanner.Scanner
	scan.Init(positions, content, nil, scanner.ScanComments)
	lines := lineCounter{source: source}
	for {
		pos, kind, literal := scan.Scan()
		if kind == token.EOF {
			return tokens, comments
		}
		if kind == token.SEMICOLON && literal != ";" {
			continue
		}
		offset := int(pos) - positions.Base()
		found := lines.token(goTokenKind(kind), offset, goTokenEnd(source, offset, kind, literal))
		if kind == token.COMMENT {
			comments = append(comments, found)
		} else {
			tokens = append(tokens, found)
		}
	}
}

// goTokenEnd allows for the carriage returns that the scanner drops from comments and raw strings.
func goTokenEnd(source string, offset int, kind token.Token, literal string) int {
	switch {
	case kind == token.STRING && literal[0] == '`':
		return endOf(source, offset+1, "`")
	case kind == token.COMMENT && literal[1] == '*':
		return endOf(source, offset+2, "*/")
	case literal == "":
		return offset + len(kind.String())
	}
	return min(offset+len(literal), len(source))
}

func goTokenKind(kind token.Token) TokenKind {
	switch {
	case kind == token.IDENT:
		return Ident
	case kind == token.STRING || kind == token.CHAR:
		return String
	case kind.IsLiteral():
		return Number
	case kind.IsKeyword():
		return Keyword
	}
	return Punct
}

func (r goReader) span(from, to token.Pos) Tokens {
	return r.near.Between(max(int(from)-r.base, 0), int(to)-r.base)
}

func (r goReader) tokens(node ast.Node) Tokens {
	if node == nil {
		return nil
	}
	return r.span(node.Pos(), node.End())
}

func (r goReader) add(name, owner string, kind SymbolKind, tokens Tokens) *Symbol {
	symbol := &Symbol{
		Name: name, Owner: owner, Kind: kind, Tokens: tokens, Lines: tokens.Lines(),
		Public: token.IsExported(name), Doc: r.file.docAbove(tokens),
	}
	r.file.Symbols = append(r.file.Symbols, symbol)
	return symbol
}

func (r goReader) function(decl *ast.FuncDecl) {
	symbol := r.add(decl.Name.Name, "", Function, r.tokens(decl))
	if decl.Recv != nil && len(decl.Recv.List) > 0 {
		receiver := decl.Recv.List[0]
		symbol.Kind, symbol.Owner = Method, r.tokens(receiver.Type).LastName()
		if len(receiver.Names) > 0 {
			symbol.Receiver = receiver.Names[0].Name
		}
	}
	r.signature(symbol, decl.Type)
	tests := &language.Go.Facts().Tests
	symbol.Test = symbol.Kind == Function && len(symbol.Params) == 1 &&
		tests.Called.Matches(symbol.Name) && tests.CalledWith.Matches(symbol.Params[0].Type.Key())
	symbol.Abstract = decl.Body == nil
	if !symbol.Abstract {
		symbol.Body = r.nodes(decl.Body.List...)
	}
}

func (r goReader) signature(symbol *Symbol, signature *ast.FuncType) {
	if signature.Results != nil {
		symbol.Type = r.tokens(signature.Results)
	}
	if signature.Params == nil {
		return
	}
	for _, field := range signature.Params.List {
		if len(field.Names) == 0 {
			symbol.Params = append(symbol.Params, Param{Type: r.tokens(field.Type)})
		}
		for _, name := range field.Names {
			symbol.Params = append(symbol.Params, Param{Name: name.Name, Type: r.tokens(field.Type)})
		}
	}
}

func (r goReader) declarations(decl *ast.GenDecl) {
	// A constant without a value repeats the type of the one before it.
	var groupType Tokens
	for _, spec := range decl.Specs {
		tokens := r.tokens(spec)
		if !decl.Lparen.IsValid() {
			tokens = r.tokens(decl)
		}
		switch spec := spec.(type) {
		case *ast.ImportSpec:
			r.file.Imports = append(r.file.Imports, goImport(spec, tokens.Lines().Line))
		case *ast.TypeSpec:
			r.typeSpec(spec, tokens)
		case *ast.ValueSpec:
			if decl.Tok == token.VAR || len(spec.Values) > 0 {
				groupType = r.tokens(spec.Type)
			}
			r.values(decl.Tok, spec, tokens, groupType)
		}
	}
}

func goImport(spec *ast.ImportSpec, line int) Import {
	imported, _ := strconv.Unquote(spec.Path.Value)
	name := path.Base(imported)
	if version := strings.TrimPrefix(name, "v"); version != name && strings.Trim(version, "0123456789") == "" {
		name = path.Base(path.Dir(imported))
	}
	if spec.Name != nil {
		name = spec.Name.Name
	}
	switch name {
	case "_":
		name = ""
	case ".":
		name = "*"
	}
	return Import{Path: imported, Name: name, Line: line}
}

func (r goReader) values(keyword token.Token, spec *ast.ValueSpec, tokens, declared Tokens) {
	kind := Variable
	if keyword == token.CONST {
		kind = Constant
	}
	for i, name := range spec.Names {
		symbol := r.add(name.Name, "", kind, tokens)
		symbol.Type = declared
		if i < len(spec.Values) {
			symbol.Value, symbol.Body = r.tokens(spec.Values[i]), r.inner(spec.Values[i])
		}
	}
}

func (r goReader) typeSpec(spec *ast.TypeSpec, tokens Tokens) {
	symbol := r.add(spec.Name.Name, "", Type, tokens)
	switch body := spec.Type.(type) {
	case *ast.StructType:
		r.members(symbol, body.Fields)
	case *ast.InterfaceType:
		symbol.Abstract = true
		r.members(symbol, body.Methods)
	default:
		symbol.Type = r.tokens(body)
	}
}

func (r goReader) members(owner *Symbol, list *ast.FieldList) {
	for _, field := range list.List {
		var names []string
		for _, name := range field.Names {
			names = append(names, name.Name)
		}
		if len(names) == 0 {
			embedded := r.tokens(field.Type).LastName()
			owner.Supers = append(owner.Supers, embedded)
			if !owner.Abstract {
				names = []string{embedded}
			}
		}
		for _, name := range names {
			member := r.add(name, owner.Name, Field, r.tokens(field))
			if signature, ok := field.Type.(*ast.FuncType); ok && owner.Abstract {
				member.Kind, member.Abstract = Method, true
				r.signature(member, signature)
				continue
			}
			member.Type = r.tokens(field.Type)
			if field.Tag != nil {
				member.Attributes = []string{strings.Trim(field.Tag.Value, "`")}
			}
		}
	}
}
