package cli

import (
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/testplan/testplan/checks"
)

// checkResult is the findings of all the plans that were checked.
type checkResult struct {
	plans    int
	findings []checks.Finding
}

func (r checkResult) count(severity checks.Severity) int {
	n := 0
	for _, finding := range r.findings {
		if finding.Severity == severity {
			n++
		}
	}
	return n
}

var findingFormats = map[string]func(io.Writer, checkResult) error{
	"text": writeFindingsText, "json": writeFindingsJSON, "github": writeAnnotations, "sarif": writeSARIF,
}

func writeFindingsText(w io.Writer, result checkResult) error {
	colors := paletteFor(w)
	var out strings.Builder
	for _, f := range result.findings {
		paint := colors.yellow
		if f.Severity == checks.Error {
			paint = colors.red
		}
		fmt.Fprintf(&out, "%s %s %s %s\n", colors.bold(fmt.Sprintf("%s:%d:", printable(f.Path), f.Line)),
			paint(string(f.Severity)+":"), printable(f.Message), colors.dim("["+f.Rule+"]"))
	}
	tally := func(n int, noun string) string {
		if n != 1 {
			noun += "s"
		}
		return fmt.Sprintf("%d %s", n, noun)
	}
	switch {
	case result.plans == 0:
		out.WriteString("No plans were found.\n")
	case len(result.findings) == 0:
		fmt.Fprintf(&out, "%s in %s.\n", colors.green("No findings"), tally(result.plans, "plan"))
	default:
		fmt.Fprintf(&out, "\n%s and %s in %s. `testplan explain %s` says more.\n",
			tally(result.count(checks.Error), "error"), tally(result.count(checks.Warning), "warning"),
			tally(result.plans, "plan"), result.findings[0].Rule)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func writeFindingsJSON(w io.Writer, result checkResult) error {
	return printJSON(w, map[string][]checks.Finding{"findings": append([]checks.Finding{}, result.findings...)})
}

// A workflow command ends at a line break, and its properties at a comma or a colon.
var (
	annotationMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	annotationProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func writeAnnotations(w io.Writer, result checkResult) error {
	var out strings.Builder
	for _, f := range result.findings {
		fmt.Fprintf(&out, "::%s file=%s,line=%d,title=%s::%s\n", f.Severity,
			annotationProperty.Replace(fromHere(f.Path)), f.Line, f.Rule, annotationMessage.Replace(printable(f.Message)))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// fromHere makes a path relative to the current folder where it lies there, as GitHub needs it.
func fromHere(file string) string {
	if here, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(here, file); err == nil && filepath.IsLocal(relative) {
			return filepath.ToSlash(relative)
		}
	}
	return path.Clean(file)
}
