package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/cli/manual"
)

func newExplainCommand() *cobra.Command {
	var flags repoFlags
	topics := func(cmd *cobra.Command) manual.Topics {
		// A team's own pitfalls are a bonus here: explain must work anywhere, and with a broken config.
		w, err := flags.open(cmd.Context())
		if err != nil {
			return manual.All(catalog.Default())
		}
		defer w.close()
		return manual.All(w.config.Catalog)
	}
	cmd := &cobra.Command{
		Use:   "explain [ID]",
		Short: "Explain a rule, signal, pitfall, checker, nemesis or reference page",
		Example: `  testplan explain                           list every id
  testplan explain vague-oracle              a self-check rule
  testplan explain lease-expiry              a pitfall
  testplan explain references/fuzzing.md     a page that a plan cites`,
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
			return topics(cmd).IDs(), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			all := topics(cmd)
			if len(args) == 0 {
				_, err := fmt.Fprint(cmd.OutOrStdout(), all.Index())
				return err
			}
			text, err := all.Explain(args[0])
			if err != nil {
				return err
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), text)
			return err
		},
	}
	flags.addRepo(cmd)
	return cmd
}
