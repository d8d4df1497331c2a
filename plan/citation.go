package plan

import (
	"strconv"

	"github.com/testplan/testplan/internal/markdown"
)

// Citation points to lines of the repository. Its quotation is what counts: the line is a hint.
type Citation struct {
	Path    string
	Line    int
	EndLine int
	// AtBase is set for code that the change deletes.
	AtBase bool
	Quote  string
}

// Location is the citation without its quotation, as in "wal.go:12-14@base".
func (c Citation) Location() string {
	location := c.Path
	if c.Line > 0 {
		location += ":" + strconv.Itoa(c.Line)
	}
	if c.EndLine > c.Line {
		location += "-" + strconv.Itoa(c.EndLine)
	}
	if c.AtBase {
		location += "@base"
	}
	return location
}

// Markdown spells the citation for use in any text of a plan.
func (c Citation) Markdown() string {
	if c.Quote == "" {
		return markdown.Code(c.Location())
	}
	return markdown.Code(c.Location()) + " “" + markdown.Text(c.Quote) + "”"
}
