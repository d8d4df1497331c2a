package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/testplan/testplan/internal/digest"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/planning/skeleton"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/proof/local"
	"github.com/testplan/testplan/internal/proof/prove"
	"github.com/testplan/testplan/internal/shell"
)

type proveReport struct {
	baseFields
	Results []proveResult `json:"results"`
	// Usage includes the drafting of the plan.
	Usage llm.Usage `json:"usage"`
}

type proveResult struct {
	runResult
	Warning string `json:"warning,omitempty"`
	// File is where the test is on disk.
	File  string    `json:"file,omitempty"`
	Shows string    `json:"shows,omitempty"`
	Fix   string    `json:"fix,omitempty"`
	Usage llm.Usage `json:"usage"`

	// warned is the warning's text, which a user who had no plan has not seen.
	warned string
	// placed is set where the test is where it was asked for.
	placed bool
	// patch is where the fix is on disk.
	patch string
}

// save writes each test to disk, and returns all the results even where one could not be written.
func (j *proveJob) save() (proveReport, error) {
	report := proveReport{baseFields: baseOf(j.session.change), Results: []proveResult{}, Usage: j.drafting}
	var errs []error
	for _, s := range j.states {
		r := s.Result
		row := proveResult{
			runResult: newRunResult(s.Subject.Scenario, r.Runs),
			Warning:   s.Subject.Warning, Shows: r.Shows, Fix: r.Fix.Diff(), Usage: s.Usage,
			warned: s.Subject.WarningText(),
		}
		row.Outcome, row.Message, row.Rounds = r.Outcome, r.Message, s.Rounds
		if r.File.Path != "" {
			errs = append(errs, j.saveTest(s, &row), j.saveFix(&row))
		}
		report.Results, report.Usage = append(report.Results, row), report.Usage.Plus(s.Usage)
	}
	return report, errors.Join(errs...)
}

// saveTest puts a catch at its path. Any other test is kept aside, since it was paid for and may be worth reading.
func (j *proveJob) saveTest(s *prove.State, row *proveResult) error {
	file := skeleton.File{Path: s.Result.File.Path, Content: []byte(s.Result.File.Content)}
	root := cmp.Or(j.flags.out, j.session.change.Repo.WorkTree())
	if s.Result.Outcome.IsCatch() && root != "" {
		err := j.place(root, file)
		if err == nil {
			j.placed = append(j.placed, s.Result.File)
			row.File, row.placed = filepath.Join(root, filepath.FromSlash(file.Path)), true
			return nil
		}
		j.note("%s was not written: %v.", file.Path, err)
	}
	folder, err := j.keptFolder()
	if err != nil {
		return err
	}
	row.File = filepath.Join(folder, cmp.Or(s.Subject.Warning, "scenarios"), filepath.FromSlash(file.Path))
	return replaceFile(row.File, file.Content)
}

// saveFix keeps the fix as a file, since a patch does not survive being copied from a terminal.
func (j *proveJob) saveFix(row *proveResult) error {
	folder, err := j.keptFolder()
	if row.Fix == "" || err != nil {
		return err
	}
	row.patch = filepath.Join(folder, fmt.Sprintf("fix-%.8s.patch", digest.Of(row.Fix)))
	return replaceFile(row.patch, []byte(row.Fix))
}

// place replaces nothing but the plan's own skeleton, as `testplan scaffold` wrote it.
func (j *proveJob) place(root string, file skeleton.File) error {
	if clash := prove.Clash(proof.File{Path: file.Path, Content: string(file.Content)}, j.placed); clash != "" {
		return errors.New("it " + clash)
	}
	if err := os.MkdirAll(root, 0o777); err != nil {
		return err
	}
	if err := skeleton.Write(root, file); !errors.Is(err, fs.ErrExist) {
		return err
	}
	name := filepath.Join(root, filepath.FromSlash(file.Path))
	present, err := os.ReadFile(name)
	if err != nil || bytes.Equal(present, file.Content) {
		return err
	}
	p, err := readPlan(j.planFile)
	if err != nil {
		return err
	}
	skeletons, _ := skeleton.Files(p) // one that is refused was never written
	if !slices.ContainsFunc(skeletons, func(f skeleton.File) bool { return bytes.Equal(f.Content, present) }) {
		return errors.New("another file is there")
	}
	return replaceFile(name, file.Content)
}

// keptFolder holds what has no place in the work tree.
func (j *proveJob) keptFolder() (string, error) {
	builds, err := local.UserCacheDir()
	return filepath.Join(filepath.Dir(builds), "proofs", fmt.Sprintf("%.12s", j.session.change.Range.Head)), err
}

// print returns errFindings if any result is a catch.
func (r proveReport) print(cmd *cobra.Command, asJSON bool) error {
	stdout := cmd.OutOrStdout()
	if asJSON {
		if err := printJSON(stdout, r); err != nil {
			return err
		}
	} else {
		fmt.Fprint(stdout, r.baseLine())
		for _, result := range r.Results {
			result.print(stdout)
		}
		if r.Usage.Calls > 0 {
			fmt.Fprintf(stdout, "\nThe model took %s, with %d tokens in and %d out.\n",
				english.Plural(r.Usage.Calls, "call", ""), r.Usage.InputTokens, r.Usage.OutputTokens)
		}
	}
	if slices.ContainsFunc(r.Results, func(result proveResult) bool { return result.Outcome.IsCatch() }) {
		return errFindings
	}
	return nil
}

func (r proveResult) print(w io.Writer) {
	row := r.runResult
	row.Scenario = prove.Subject{Warning: r.Warning, Scenario: r.Scenario}.Name()
	// The line with the counts says as much.
	row.Message = strings.TrimSpace(strings.TrimPrefix(row.Message, prove.NotConfirmed))
	printResults(w, []runResult{row})
	if r.warned != "" {
		fmt.Fprintln(w, indented("The warning: "+r.warned, "  "))
	}
	if r.Shows != "" {
		fmt.Fprintln(w, indented("The model's review: "+r.Shows, "  "))
	}
	switch {
	case r.placed:
		fmt.Fprintln(w, indented("Wrote "+fromCurrentFolder(r.File)+".", "  "))
	case r.File != "":
		fmt.Fprintln(w, indented("The test is kept at "+r.File+".", "  "))
	}
	if r.Fix != "" {
		fmt.Fprintf(w, "  It passes with this fix, which has not been applied:\n%s\n", indented(r.Fix, "    "))
	}
	if r.patch != "" {
		fmt.Fprintln(w, indented("$ "+shell.Words("git", "apply", r.patch), "  "))
	}
}
