// Package harmless proves that an edit to source code leaves its behaviour alone. It reduces each
// side to a form that keeps all that can matter, and compares the forms. Whatever it does not
// understand stays in the form, so a gap here costs a needless plan and never a wrong skip.
package harmless

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

// Form is a file without its comments, layout, log text and inline tests.
type Form struct {
	path    string
	file    *syntax.File
	atoms   []atom
	imports []binding
	// The rest is what was left out, kept to say why two forms are equal.
	remarks, logText, tests []string
}

// atom is a token, or a mark of the structure that layout gives the tokens.
type atom struct {
	syntax.Token
	// meaning stands in for Text where the spelling does not matter, as for a local variable.
	meaning string
}

func (a atom) key() string {
	if a.meaning != "" {
		return a.meaning
	}
	return a.Text
}

func sameAtom(a, b atom) bool { return a.key() == b.key() }

// builder reduces one file.
type builder struct {
	*Form
	logs   map[int]logCall
	scopes scopes
	// comments holds those that have not been passed yet.
	comments syntax.Tokens
	// preambleEnd is the line of a Go file's `import "C"`. The comments above it are C.
	preambleEnd int
	// readsDocs is set where the program may read its own documentation.
	readsDocs bool
	// inMetadata is set within the block of comments in which a Python script lists what it needs.
	inMetadata bool
}

// Reduce returns the form of a parsed file. In a language with no reducer, nothing is known to be harmless.
func Reduce(ctx context.Context, project *source.Tree, path string, file *syntax.File, tree syntax.Concrete) *Form {
	form := &Form{path: path, file: file, atoms: make([]atom, 0, len(file.Tokens)*3/2)}
	b := &builder{
		Form: form, logs: loggerFinder{form, project, map[[2]string]bool{}}.findLogCalls(ctx),
		scopes: newScopes(), comments: file.Comments, readsDocs: readsDocs(file),
	}
	// The kernel reads a shebang only at the first byte, and takes a carriage return for part of it.
	if line, _, _ := strings.Cut(file.Source, "\n"); strings.HasPrefix(line, "#!/") || strings.HasPrefix(line, "#! ") {
		b.mark("\n"+line, syntax.Token{Line: 1})
	}
	switch file.Language.Family() {
	case syntax.Go:
		b.reduceGo(tree.Go)
	case syntax.C:
		b.reduceC(tree.Root)
	case syntax.Rust, syntax.Java, syntax.Python, syntax.JavaScript:
		b.reduceTree(tree.Root)
	default:
		b.keepEveryLine()
		return b.Form
	}
	b.passComments(len(file.Source))
	b.scopes.resolve(b.Form)
	return b.Form
}

func (b *builder) keepEveryLine() {
	for line := range strings.Lines(b.file.Source) {
		b.mark("\n"+line, syntax.Token{Line: int32(len(b.atoms) + 1)})
	}
}

func (b *builder) emit(token syntax.Token) {
	b.passComments(int(token.Offset))
	b.atoms = append(b.atoms, atom{Token: token})
}

// mark records structure. No token starts with a line feed, so none can be taken for a mark.
func (b *builder) mark(text string, at syntax.Token) {
	b.atoms = append(b.atoms, atom{Token: syntax.Token{Text: text, Line: at.Line, Offset: at.Offset}})
}

const (
	markOpen = "\n("
	markEnd  = "\n)"
)

var docComment = regexp.MustCompile(`^/(//|/!|\*\*|\*!)`)

// readsDocs reports whether a file has a word by which documentation becomes a grammar, a message or a schema.
func readsDocs(file *syntax.File) bool {
	return slices.ContainsFunc(file.Language.Facts().Comments.Readers, file.Tokens.Has)
}

// passComments keeps the comments before offset that a compiler or a tool obeys.
func (b *builder) passComments(offset int) {
	directive := b.file.Language.Facts().Comments.Directive
	for len(b.comments) > 0 && int(b.comments[0].Offset) < offset {
		comment := b.comments[0]
		b.comments = b.comments[1:]
		rest := strings.TrimLeft(b.file.Source[comment.End():], "\r")
		comment.Text = strings.TrimSpace(comment.Text)
		inPreamble := int(comment.Line) <= b.preambleEnd
		if inPreamble && (strings.HasPrefix(rest, "\n\n") || strings.HasPrefix(rest, "\n\r\n")) {
			comment.Text += "\n" // a blank line cuts it off from the preamble
		}
		isDoc := b.readsDocs && b.file.Language == syntax.Rust && docComment.MatchString(comment.Text)
		b.inMetadata = strings.HasPrefix(comment.Text, "# /// ") || b.inMetadata && comment.Text != "# ///"
		if strings.Contains(comment.Text, "coding") && comment.Line > 2 && b.file.Language == syntax.Python {
			comment.Text += "\n" // an encoding counts only on the first two lines
		}
		if inPreamble || isDoc || b.inMetadata || directive.Matches(comment.Text) {
			b.atoms = append(b.atoms, atom{Token: comment})
		} else {
			b.remarks = append(b.remarks, comment.Text)
		}
	}
}

func isTrailingComma(tokens syntax.Tokens, i int, closers string) bool {
	return tokens[i].Text == "," && i > 0 && i+1 < len(tokens) && tokens[i+1].Kind == syntax.Punct &&
		strings.Contains(closers, tokens[i+1].Text) && !slices.Contains([]string{",", "[", "(", "{"}, tokens[i-1].Text)
}

// Spell returns what the form has on a range of lines. Layout, comments, log text and tests add nothing to it.
func (f *Form) Spell(lines syntax.Lines) string {
	var text strings.Builder
	first, _ := slices.BinarySearchFunc(f.atoms, lines.Line, func(a atom, line int) int { return int(a.Line) - line })
	for _, a := range f.atoms[first:] {
		if int(a.Line) > lines.EndLine {
			break
		}
		text.WriteString(a.Text + " ")
	}
	return text.String()
}
