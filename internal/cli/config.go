package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/testplan/testplan/internal/config"
)

func newConfigCommand() *cobra.Command {
	var schema bool
	cmd := &cobra.Command{
		Use:   "config [FILE]",
		Short: "Print a starter config, or validate one",
		Example: `  testplan config > .github/testplan.yml    start from a commented file
  testplan config .github/testplan.yml      validate it; a mistake exits with 1
  testplan config --schema                  the JSON Schema, for editors`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			text := config.Starter
			switch {
			case schema && len(args) > 0:
				return errors.New("--schema takes no FILE")
			case len(args) > 0:
				return validateConfig(cmd, args[0])
			case schema:
				text = config.Schema
			}
			_, err := fmt.Fprint(cmd.OutOrStdout(), text)
			return err
		},
	}
	cmd.Flags().BoolVar(&schema, "schema", false, "print the JSON Schema")
	return cmd
}

func validateConfig(cmd *cobra.Command, path string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	parsed, err := config.Parse(content)
	var invalid *config.Error
	if errors.As(err, &invalid) {
		for _, problem := range invalid.Problems {
			fmt.Fprintf(cmd.OutOrStdout(), "%s:%d: %s\n", printable(path), problem.Line, printable(problem.Message))
		}
		return errFindings
	}
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s is valid: gate %s, commit %s\n",
		printable(path), parsed.Gate, parsed.Commit)
	return err
}
