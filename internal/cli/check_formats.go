package cli

import (
	"cmp"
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
	baseFields
	// untouched counts the merged files that were left out.
	untouched int
	// fromRoot has each plan's path from the root of its repository, where it lies in one.
	fromRoot map[string]string
}

// pathForGitHub is from the repository's root, whatever folder the command runs in.
func (r checkResult) pathForGitHub(file string) string {
	return cmp.Or(r.fromRoot[file], fromHere(file))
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
	case result.plans == 0 && result.untouched > 0:
		fmt.Fprintf(&out, "%s: this change adds or edits no plan.\n", colors.green("No findings"))
	case result.plans == 0:
		out.WriteString("No plans were found.\n")
	case len(result.findings) == 0:
		fmt.Fprintf(&out, "%s in %s.\n", colors.green("No findings"), tally(result.plans, "plan"))
	default:
		fmt.Fprintf(&out, "\n%s and %s in %s. `testplan explain %s` says more.\n",
			tally(result.count(checks.Error), "error"), tally(result.count(checks.Warning), "warning"),
			tally(result.plans, "plan"), result.findings[0].Rule)
	}
	if result.untouched > 0 {
		fmt.Fprintf(&out, "Left out %s, unchanged since the base; --all checks those too.\n",
			tally(result.untouched, "merged file"))
	}
	_, err := io.WriteString(w, out.String()+result.baseLine())
	return err
}

func writeFindingsJSON(w io.Writer, result checkResult) error {
	return printJSON(w, struct {
		Findings []checks.Finding `json:"findings"`
		baseFields
		Untouched int `json:"left_out,omitempty"`
	}{append([]checks.Finding{}, result.findings...), result.baseFields, result.untouched})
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
			printable(annotationProperty.Replace(result.pathForGitHub(f.Path))), f.Line, f.Rule,
			annotationMessage.Replace(printable(f.Message)))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// fromHere makes a path relative to the current folder where it lies there.
func fromHere(file string) string {
	if here, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(here, file); err == nil && filepath.IsLocal(relative) {
			return filepath.ToSlash(relative)
		}
	}
	return path.Clean(file)
}
