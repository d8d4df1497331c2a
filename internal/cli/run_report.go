package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/proof"
)

// runReport is what `run` and `prove` print.
type runReport struct {
	baseFields
	Results []runResult `json:"results"`
	Usage   llm.Usage   `json:"usage"`
}

type runResult struct {
	proof.Report
	owner      string
	head, base proof.Runs
}

// newRunResult leaves the outcome and its message to the caller, who knows how the test is judged.
func newRunResult(scenario string, result proof.Result) runResult {
	report := proof.Report{Scenario: scenario, Path: result.Test.Path, Test: result.Test.Name, Command: result.Command}
	return runResult{Report: report, owner: result.Test.Owner, head: result.Head, base: result.Base}
}

// report prints the results, and returns errFindings if any is a catch.
func (f *runFlags) report(cmd *cobra.Command, report runReport) error {
	if f.json {
		report.Results = append([]runResult{}, report.Results...)
		if err := printJSON(cmd.OutOrStdout(), report); err != nil {
			return err
		}
	} else {
		fmt.Fprint(cmd.OutOrStdout(), report.baseLine())
		printResults(cmd.OutOrStdout(), report.Results)
	}
	if slices.ContainsFunc(report.Results, func(r runResult) bool { return r.Outcome.IsCatch() }) {
		return errFindings
	}
	return nil
}

var outcomeMeanings = map[proof.Outcome]string{
	proof.Reproduced:  "The change breaks it.",
	proof.NewCode:     "It fails in code that the base lacks.",
	proof.Preexisting: "The fault is older than the change.",
	proof.Fixed:       "The change fixes it.",
	proof.Passes:      "It confirms no fault, which does not show that there is none.",
}

func printResults(w io.Writer, results []runResult) {
	const maxLines = 20
	colours := paletteFor(w)
	for _, r := range results {
		paint := colours.yellow
		switch {
		case r.Outcome.IsCatch():
			paint = colours.red
		case r.Outcome == proof.Fixed:
			paint = colours.green
		}
		fmt.Fprintf(w, "\n%s  %s\n", paint(string(r.Outcome)), colours.bold(printable(r.heading(results))))
		if meaning := outcomeMeanings[r.Outcome]; meaning != "" && len(r.head) > 0 {
			head, base := r.head.Summary(), r.base.Summary()
			fmt.Fprintf(w, "  On the change it %s, and on the base it %s. %s\n", head, base, meaning)
		}
		if lines := strings.Split(r.Message, "\n"); r.Message != "" {
			if more := len(lines) - maxLines; more > 0 {
				rest := english.Plural(more, "more line", "")
				lines = append(lines[:maxLines], "… and "+rest+", which --json shows")
			}
			fmt.Fprintln(w, indented(strings.Join(lines, "\n"), "    "))
		}
		if r.Command != "" {
			fmt.Fprintln(w, colours.dim(indented("$ "+r.Command, "  ")))
		}
	}
}

// heading tells a result from the others of its file.
func (r runResult) heading(all []runResult) string {
	name := strings.Join(strings.Fields(r.Scenario+" "+r.Path+" "+r.Test), " ")
	for _, other := range all {
		switch {
		case other.Path != r.Path:
		case r.Test == "" && other.Test != "":
			return name + " (its other tests)"
		case r.owner != "" && other.Test == r.Test && other.owner != r.owner:
			return name + " in " + r.owner
		}
	}
	return name
}

// indented sets in each line of a text that came from a repository.
func indented(text, margin string) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(margin+printable(strings.TrimSuffix(line, "\r")), " ")
	}
	return strings.Join(lines, "\n")
}
