package quote

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/testplan/testplan/plan"
)

var (
	// pathAndLines allows a range, and passes over a column or further lines after it.
	pathAndLines = regexp.MustCompile(`^(.*?)(?: ?(?:: ?L?|#L)(\d{1,9})(?: ?[-–] ?L?(\d{1,9}))?(?:[:,] ?\d[-–\d]*)*)?$`)
	// margin is the number and mark before a line of evidence, which a model may copy with the line.
	margin = regexp.MustCompile(`^\d+ [-+ ] `)
	// decoration is what may stand anywhere in a location without being part of its path or lines.
	decoration = strings.NewReplacer("`", "", "@base", "")
)

// Parse reads a location, such as "`wal/log.go:12-14@base`", and a quotation as a model wrote them.
// It says nothing of whether they are true.
func Parse(location, quotation string) plan.Citation {
	match := pathAndLines.FindStringSubmatch(strings.Join(strings.Fields(decoration.Replace(location)), " "))
	c := plan.Citation{
		Path:   strings.TrimPrefix(match[1], "./"),
		AtBase: strings.Contains(location, "@base"),
		Quote:  strings.TrimSpace(margin.ReplaceAllString(quotation, "")),
	}
	// A number that is absent reads as 0, which means the same.
	c.Line, _ = strconv.Atoi(match[2])
	c.EndLine, _ = strconv.Atoi(match[3])
	return c
}
