package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"

	"github.com/spf13/cobra"

	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/service"
	"github.com/testplan/testplan/internal/service/settings"
)

func newServeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Run the GitHub App",
		Long: `serve receives GitHub's deliveries at /webhook and gives each pull request its plan
and its check. It also answers /healthz, /readyz and /metrics. On SIGTERM or Ctrl-C
it finishes the work in hand and exits.

It reads these variables, and the others that docs/operations.md lists:

  TESTPLAN_APP_ID            the App's id (required)
  TESTPLAN_PRIVATE_KEY_FILE  its key, or TESTPLAN_PRIVATE_KEY for the text (required)
  TESTPLAN_WEBHOOK_SECRET    its webhook secret (required)
  TESTPLAN_GITHUB_URL        the address of an Enterprise Server
  TESTPLAN_LISTEN            where to listen (default :8080)
  TESTPLAN_DATA_DIR          the database and the git cache (default testplan-data)
  TESTPLAN_DATABASE_URL      a Postgres database, for several replicas
  TESTPLAN_ALLOWED_OWNERS    the accounts to serve (default: all that install the App)
  TESTPLAN_MODEL             the model that drafts (default: none, and rules draft)`,
		Example: `  TESTPLAN_APP_ID=12345 TESTPLAN_PRIVATE_KEY_FILE=app.pem \
    TESTPLAN_WEBHOOK_SECRET=... testplan serve`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return serve(cmd) },
	}
}

func serve(cmd *cobra.Command) error {
	set, settingsErr := settings.FromEnv(os.Getenv)
	model, modelErr := llm.FromEnv(os.Getenv)
	if err := errors.Join(settingsErr, modelErr); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", set.Listen)
	if err != nil {
		return fmt.Errorf("TESTPLAN_LISTEN cannot be used: %w", err)
	}
	defer listener.Close()

	log := service.NewLog(cmd.ErrOrStderr(), set)
	slog.SetDefault(log) // the model client warns through it
	running, err := service.Start(cmd.Context(), service.Options{Settings: set, Model: model, Log: log})
	if err != nil {
		return err
	}
	drafter := "rules"
	if model != nil {
		drafter = model.Name
	}
	log.Info("listening", "address", listener.Addr().String(), "github", set.GitHubURL, "drafter", drafter)
	if err := running.Serve(cmd.Context(), listener); err != nil {
		return err
	}
	log.Info("stopped")
	return nil
}
