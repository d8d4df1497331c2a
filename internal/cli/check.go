package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/testplan/testplan/checks"
	"github.com/testplan/testplan/plan"
)

func newCheckCommand() *cobra.Command {
	var flags repoFlags
	var format string
	var all bool
	cmd := &cobra.Command{
		Use:   "check FILE|FOLDER...",
		Short: "Run the self-check on plans",
		Long: `Run the self-check on plans. No model is called.

Plans are read from disk, and a folder stands for all the plans under it. If a plan lies in a
repository, or --repo names one, its citations are checked too, and the repository's config
sets each rule's level.

A merged plan is checked against the code as it was when the plan was written. On a branch,
the merged plans in a folder are left out, unless the branch edits them or you give --all.

Exit status: 0 no errors, 1 findings of severity error, 2 a file could not be checked.`,
		Example: `  testplan check docs/testing-plans
  testplan check --format github --base origin/main docs/testing-plans
  testplan check --gate                     whether the committed change meets its gate
  testplan explain vague-oracle             what a rule means`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name a plan or a folder of plans, as in `testplan check " + plan.Dir + "`")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			write, known := findingFormats[format]
			if !known {
				return fmt.Errorf("unknown --format %q: use text, json, github or sarif", format)
			}
			run := checkRun{
				flags: flags, all: all, notes: cmd.ErrOrStderr(), seen: map[string]bool{},
				result:   checkResult{fromRoot: map[string]string{}},
				byFolder: map[string]*checkTarget{}, byRepository: map[string]*checkTarget{},
			}
			defer run.close()
			var failures []error
			for _, arg := range args {
				failures = append(failures, run.checkPath(cmd.Context(), arg))
			}
			run.explain()
			if format == "github" || format == "sarif" {
				fmt.Fprint(run.notes, run.result.baseLine())
			}
			failure := errors.Join(failures...)
			if failure != nil && run.result.plans == 0 {
				return failure
			}
			if err := cmp.Or(write(cmd.OutOrStdout(), run.result), failure); err != nil {
				return err
			}
			if run.result.count(checks.Error) > 0 {
				return errFindings
			}
			return nil
		},
	}
	flags.addChange(cmd)
	cmd.Flags().Lookup("repo").Usage = "a work tree or a bare repository at `DIR` " +
		"(default: the one that the plan lies in)"
	cmd.Flags().StringVar(&format, "format", "text", "`FORMAT` of the findings: text, json, github or sarif")
	cmd.Flags().BoolVar(&all, "all", false, "on a branch, also check the merged plans that it leaves as they are")
	addGateFlag(cmd, &flags, &format)
	return cmd
}

// checkRun is one run of the command.
type checkRun struct {
	flags repoFlags
	all   bool
	notes io.Writer
	// byFolder and byRepository hold what plans are checked against. The latter's key is a git directory.
	byFolder, byRepository map[string]*checkTarget
	seen                   map[string]bool
	result                 checkResult
}

func (r *checkRun) checkPath(ctx context.Context, name string) error {
	info, err := os.Stat(name)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", name, errors.Unwrap(err))
	}
	if !info.IsDir() {
		return r.checkFile(ctx, name, false)
	}
	untouched := func(string) bool { return false }
	if !r.all {
		untouched = r.targetFor(ctx, cmp.Or(r.flags.dir, name)).untouchedPlans(ctx, name)
	}
	var failures []error
	err = fs.WalkDir(os.DirFS(name), ".", func(file string, entry fs.DirEntry, err error) error {
		extension := strings.ToLower(path.Ext(file))
		switch {
		case err != nil:
			return fmt.Errorf("reading %s: %w", name, err)
		case entry.IsDir() && file != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return fs.SkipDir
		case !entry.Type().IsRegular() || extension != ".md" && extension != ".markdown":
		case untouched(file):
			r.result.untouched++
		default:
			failures = append(failures, r.checkFile(ctx, filepath.Join(name, file), true))
		}
		return ctx.Err()
	})
	// A broken repository or config fails every plan in the same words.
	failures = slices.CompactFunc(failures, func(a, b error) bool { return errors.Is(a, b) })
	return errors.Join(append(failures, err)...)
}

func (r *checkRun) checkFile(ctx context.Context, file string, inFolder bool) error {
	if r.seen[filepath.Clean(file)] {
		return nil
	}
	r.seen[filepath.Clean(file)] = true
	text, err := readPlanFile(file)
	if err != nil {
		return err
	}
	parsed, err := plan.Parse(text) // the self-check reports any other error
	if inFolder && errors.Is(err, plan.ErrNotPlan) {
		fmt.Fprintf(r.notes, "%s: skipped, as it is not a test plan\n", printable(file))
		return nil
	}
	target := r.targetFor(ctx, cmp.Or(r.flags.dir, filepath.Dir(file)))
	request := checks.Request{Path: filepath.ToSlash(file), Markdown: text, Parsed: parsed}
	if err := target.against(ctx, &request, !inFolder && r.flags.namesChange()); err != nil {
		return err
	}
	r.result.fromRoot[request.Path] = target.pathOf(file)
	if request.Change != nil && r.flags.head == "" {
		request.WorkTree = request.Change.Repo.WorkTree()
	}
	findings, err := checks.Run(ctx, request)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	r.result.plans++
	r.result.findings = append(r.result.findings, findings...)
	return nil
}
