package syntax

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/language"
)

// Declared is a name that a file seems to declare. Owner is set where the line itself gives it.
type Declared struct{ Name, Owner string }

// Skim guesses from the starts of a file's lines which names it declares. It is many times quicker than parsing,
// and says which files are worth parsing for a name. It leaves out fields, and what other files cannot use.
func Skim(name, source string) []Declared {
	s := skimmer{header: language.IsDeclarations(name)}
	read := map[Language]func(line, code string){
		Go: s.goLine, Rust: s.keywordLine, Python: s.keywordLine,
		Java: s.classLine, JavaScript: s.classLine, C: s.cLine,
	}[language.Of(name).Family()]
	if read == nil {
		return nil
	}
	for line := range strings.Lines(source) {
		code := strings.TrimSpace(line)
		if code != "" && code[0] != '/' && code[0] != '*' {
			read(line, code)
		}
	}
	return s.found
}

type skimmer struct {
	found  []Declared
	header bool
	// inGroup is set within a Go group of declarations, or a C enum.
	inGroup bool
}

func (s *skimmer) add(name, owner string) {
	if name != "" {
		s.found = append(s.found, Declared{name, owner})
	}
}

// cutWord splits off the word that text starts with, and the blanks after it.
func cutWord(text string) (word, rest string) {
	end := 0
	for end < len(text) && IsWordByte(text[end]) {
		end++
	}
	return text[:end], strings.TrimLeft(text[end:], " \t")
}

// cutLastWord splits off the word that text ends with.
func cutLastWord(text string) (before, word string) {
	text = strings.TrimRight(text, " \t")
	start := len(text)
	for start > 0 && IsWordByte(text[start-1]) {
		start--
	}
	return text[:start], text[start:]
}

func (s *skimmer) goLine(line, code string) {
	if line[0] == '\t' && !s.inGroup {
		return
	}
	switch word, rest := cutWord(code); word {
	case "func":
		owner := ""
		if strings.HasPrefix(rest, "(") {
			owner, rest, _ = strings.Cut(rest, ")")
			owner, _, _ = strings.Cut(owner, "[")
			_, owner = cutLastWord(owner)
		}
		name, _ := cutWord(strings.TrimSpace(rest))
		s.add(name, owner)
	case "type", "var", "const":
		name, _ := cutWord(rest)
		s.add(name, "")
		s.inGroup = rest == "("
	default:
		s.inGroup = s.inGroup && line[0] != ')'
		if s.inGroup && !strings.HasPrefix(line, "\t\t") {
			s.add(word, "")
		}
	}
}

// keywordLine reads a declaration that a keyword introduces, after any modifiers.
func (s *skimmer) keywordLine(_, code string) {
	for range 6 {
		word, rest := cutWord(code)
		switch word {
		case "fn", "def", "function", "class", "struct", "enum", "trait", "interface", "record", "type":
			name, _ := cutWord(strings.TrimLeft(rest, "* "))
			s.add(name, "")
			return
		case "impl":
			_, rest, _ = strings.Cut(rest, "{ ")
		case "pub":
			if strings.HasPrefix(rest, "(") {
				_, rest, _ = strings.Cut(rest, ") ")
			}
		case "":
			return
		}
		code = rest
	}
}

// classLine reads Java and JavaScript, whose methods have no keyword.
func (s *skimmer) classLine(line, code string) {
	s.keywordLine(line, code)
	if exported, ok := strings.CutPrefix(code, "export const "); ok {
		name, _ := cutWord(exported)
		s.add(name, "")
	}
	head, _, opens := strings.Cut(code, "(")
	if !opens || strings.HasSuffix(code, ";") || strings.Contains(head, "=") {
		return
	}
	before, name := cutLastWord(head)
	if !strings.HasSuffix(before, ".") && !hasAnyPrefix(code, "if ", "for ", "while ", "return ", "throw ", "}", "@") {
		s.add(name, "")
	}
}

// cLine takes what starts in the first column for a definition, and types wherever they stand.
func (s *skimmer) cLine(line, code string) {
	word, rest := cutWord(code)
	indented := line[0] == ' ' || line[0] == '\t'
	switch {
	case code[0] == '#':
		if directive, macro := cutWord(strings.TrimLeft(code, "# \t")); directive == "define" && s.header {
			name, _ := cutWord(macro)
			s.add(name, "")
		}
	case code[0] == '}':
		name, _ := cutWord(strings.TrimLeft(code, "} \t"))
		if !indented {
			s.add(name, "")
		}
		s.inGroup = false
	case s.inGroup:
		s.add(word, "")
	case slices.Contains([]string{"class", "struct", "enum", "union", "typedef", "using"}, word):
		s.cDefinition(code, indented && word != "typedef" && word != "using")
		if before, ends := strings.CutSuffix(code, ";"); ends && word == "typedef" {
			_, name := cutLastWord(before)
			s.add(name, "")
		}
		s.inGroup = IndexWord(code, "enum") >= 0 && !strings.ContainsAny(code, "(;}")
	case indented && (word == "virtual" || strings.Contains(code, " override")):
		s.cDefinition(code, false)
	case word != "" && word != "extern" && (word != "static" || s.header) && (!indented || isMethodHead(rest)):
		s.cDefinition(code, false)
	}
}

// isMethodHead recognises the rest of `void Log::append(…) {` after its first word.
func isMethodHead(rest string) bool {
	_, rest = cutWord(rest)
	return strings.HasPrefix(rest, "::") && strings.HasSuffix(rest, "{")
}

// cDefinition adds the name that a line defines, and skips prototypes and forward declarations.
func (s *skimmer) cDefinition(code string, onlyTypes bool) {
	code, _, _ = strings.Cut(code, "/")
	code = strings.TrimSpace(code)
	head, stop := code, byte(0)
	if i := strings.IndexAny(code, "(={[;"); i >= 0 {
		head, stop = code[:i], code[i]
	}
	ends := strings.HasSuffix(code, ";")
	isForward := stop == ';' && strings.Count(head, " ") == 1 && hasAnyPrefix(head, "class ", "struct ")
	if stop == '(' && ends || isForward || onlyTypes && ends && stop != '{' {
		return
	}
	head, _, _ = strings.Cut(head, ": ")
	before, name := cutLastWord(strings.TrimSuffix(strings.TrimSpace(head), " final"))
	owner := ""
	if qualifier, ok := strings.CutSuffix(before, "::"); ok && stop == '(' {
		if open := strings.LastIndexByte(qualifier, '<'); open >= 0 && strings.HasSuffix(qualifier, ">") {
			qualifier = qualifier[:open]
		}
		_, owner = cutLastWord(qualifier)
	}
	s.add(name, owner)
}
