package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/testplan/testplan/internal/service/settings"
	"github.com/testplan/testplan/internal/service/store"
)

func newBackupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the App's SQLite database, even while it runs",
		Long: `backup writes a consistent copy of the database in TESTPLAN_DATA_DIR to a new file.
To restore it, put it in an empty data folder as testplan.db.`,
		Example: `  TESTPLAN_DATA_DIR=/var/lib/testplan testplan backup monday.db`,
		Args:    oneArg("the path of the file to write"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if os.Getenv("TESTPLAN_DATABASE_URL") != "" {
				return errors.New("TESTPLAN_DATABASE_URL is set; back Postgres up with pg_dump")
			}
			dir := cmp.Or(os.Getenv("TESTPLAN_DATA_DIR"), settings.Default().DataDir)
			err := store.Backup(cmd.Context(), dir, args[0])
			if errors.Is(err, store.ErrNoDatabase) {
				return fmt.Errorf("%w; set TESTPLAN_DATA_DIR to the service's data folder", err)
			}
			return err
		},
	}
}
