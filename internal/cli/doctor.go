package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/testplan/testplan/internal/cli/doctor"
)

func newDoctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the App, git, the database and the model",
		Long: `Doctor reads the same environment as serve and checks each thing that serve depends on.
With TESTPLAN_MODEL set it makes one small model call. It exits with 1 if a check fails.`,
		Example: `  set -a; . ./testplan.env; set +a
  testplan doctor`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			out := cmd.OutOrStdout()
			colors := paletteFor(out)
			paint := map[doctor.Status]func(string) string{
				doctor.OK: colors.green, doctor.Warning: colors.yellow, doctor.Failed: colors.red,
			}
			doctor.Run(cmd.Context(), os.Getenv, func(r doctor.Result) {
				if cmd.Context().Err() != nil {
					err = cmd.Context().Err()
					return
				}
				status := paint[r.Status](fmt.Sprintf("%-4s", r.Status))
				fmt.Fprintf(out, "%s  %-13s  %s\n", status, r.Name, printable(r.Detail))
				if r.Fix != "" {
					fmt.Fprintf(out, "%21s%s\n", "", printable(r.Fix))
				}
				if r.Status == doctor.Failed {
					err = errFindings
				}
			})
			return err
		},
	}
}
