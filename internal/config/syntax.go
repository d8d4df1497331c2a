package config

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// parseYAML returns the file's one document, or nil where it has none.
func parseYAML(content []byte) (*yaml.Node, error) {
	content, err := toUTF8(content)
	if err != nil {
		return nil, invalid(1, "the file is not text; save it as UTF-8")
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, explainSyntax(err, string(content))
		case len(document.Content) == 0 || isNull(document.Content[0]):
		case root != nil:
			return nil, invalid(document.Line, "a second YAML document starts here; remove the --- line")
		default:
			root = document.Content[0]
		}
	}
}

// toUTF8 reads what editors save: UTF-8 or UTF-16 with a byte order mark, or Windows-1252.
func toUTF8(content []byte) ([]byte, error) {
	var unmarked transform.Transformer = transform.Nop
	if !utf8.Valid(content) {
		unmarked = charmap.Windows1252.NewDecoder()
	}
	content, _, err := transform.Bytes(unicode.BOMOverride(unmarked), content)
	// Text that is pasted from a web page has no-break spaces, which YAML takes for letters.
	return bytes.ReplaceAll(content, []byte("\u00A0"), []byte(" ")), err
}

var (
	yamlError   = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)
	tabIndent   = regexp.MustCompile(`(?m)^ *\t[ \t]*[^\s#]`)
	unquotedAny = regexp.MustCompile(`(?m)^[^#\n"']*(?:[-:,] +|\[)\*`)
)

// explainSyntax names the two slips that the YAML library describes in its own terms.
func explainSyntax(err error, content string) error {
	lineOf := func(offset int) int { return 1 + strings.Count(content[:offset], "\n") }
	if at := tabIndent.FindStringIndex(content); at != nil {
		return invalid(lineOf(at[0]), "this line is indented with a tab; YAML needs spaces")
	}
	if at := unquotedAny.FindStringIndex(content); at != nil {
		return invalid(lineOf(at[0]), `a pattern that starts with * needs quotes, as in "**/*.md"`)
	}
	line, message := 1, err.Error()
	if parts := yamlError.FindStringSubmatch(message); parts != nil {
		message = parts[2]
		if n, err := strconv.Atoi(parts[1]); err == nil {
			line = n
		}
	}
	return invalid(line, "this is not valid YAML: "+message)
}

func isNull(n *yaml.Node) bool { return n == nil || n.ShortTag() == "!!null" }
