package plan

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/planning/planid"
)

// MaxSize is the largest plan that Parse reads, in bytes.
const MaxSize = 8 << 20

// maxInRanges bounds the ids that all of a plan's ranges stand for, since eight bytes can name 500.
const maxInRanges = 100_000

// ErrNotPlan reports a file that is no test plan.
var ErrNotPlan = errors.New("not a test plan")

// ErrTooLarge reports a file past MaxSize, nested too deeply, or with ranges of very many ids.
var ErrTooLarge = errors.New("too large to read")

// SyntaxError reports Markdown that hides the rest of a plan, or a merge conflict in it.
type SyntaxError struct {
	Line    int
	Problem string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Problem) }

// file is the text behind a parsed plan.
type file struct {
	source []byte
	// prefix and lines, which keep their endings, make up the source; UTF-16 becomes UTF-8 first.
	prefix string
	// wide is the file's encoding where that is UTF-16.
	wide  encoding.Encoding
	lines []string
	nodes []markdown.Node
	parts []part
	// blocks maps the index of a node that opens a warning, claim, hypothesis or scenario to it.
	blocks   map[int]block
	state    state
	asParsed asParsed
}

// block is the nodes of one thing with an id.
type block struct {
	id  string
	end int
}

func readFile(source []byte) (*file, error) {
	if len(source) > MaxSize {
		return nil, fmt.Errorf("%w: a plan may have %d MiB at most", ErrTooLarge, MaxSize>>20)
	}
	text, wide, err := markdown.Decode(source)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotPlan, err)
	}
	if planid.InRanges(text) > maxInRanges {
		return nil, fmt.Errorf("%w: its ranges, such as C1–C9, may stand for %d ids at most", ErrTooLarge, maxInRanges)
	}
	f := &file{source: bytes.Clone(source), wide: wide, blocks: map[int]block{}}
	if rest, found := strings.CutPrefix(text, markdown.ByteOrderMark); found {
		f.prefix, text = markdown.ByteOrderMark, rest
	}
	f.lines = markdown.SplitLines(text)
	f.nodes, err = markdown.Scan(mapped(f.lines, markdown.Readable), opensDefinition)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrTooLarge, err)
	}
	return f, nil
}

// encode returns text as the file would hold it.
func (f *file) encode(text string) []byte {
	if f.wide == nil {
		return []byte(f.prefix + text)
	}
	encoded, _ := f.wide.NewEncoder().Bytes([]byte(f.prefix + text)) // UTF-16 has every character
	return encoded
}

// newline is the file's line ending.
func (f *file) newline() string {
	if len(f.lines) > 0 {
		if ending := f.lines[0][len(strings.TrimRight(f.lines[0], "\r\n")):]; ending != "" {
			return ending
		}
	}
	return "\n"
}

// Source returns the bytes that the plan was parsed from, or nil for a plan built in code.
func (p *Plan) Source() []byte {
	if p.file == nil {
		return nil
	}
	return bytes.Clone(p.file.source)
}

// Replace returns the plan with other Markdown in place of one warning, claim, hypothesis or scenario.
// Every other byte stays as it was.
func (p *Plan) Replace(id, text string) (*Plan, error) {
	if p.file == nil || p.file.nodesOf(id) == nil {
		return nil, fmt.Errorf("the plan's file defines no %s", id)
	}
	nodes := p.file.nodesOf(id)
	return Parse(p.file.spliced(nodes[0].Start, nodes[len(nodes)-1].End, text))
}

// withNewlines ends each line of text with newline.
func withNewlines(text, newline string) string {
	var out strings.Builder
	for _, line := range markdown.SplitLines(text) {
		out.WriteString(strings.TrimRight(line, "\r\n") + newline)
	}
	return out.String()
}
