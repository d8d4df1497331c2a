package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/testplan/testplan/internal/cli/setup"
	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/service/names"
	"github.com/testplan/testplan/internal/shell"
)

type setupFlags struct {
	url, organization, githubURL, name, out, listen string
	public, actions                                 bool
}

func newSetupCommand() *cobra.Command {
	var flags setupFlags
	cmd := &cobra.Command{
		Use:   "setup --url URL",
		Short: "Register the GitHub App and save its credentials",
		Long: `Setup prints an address to open in a browser. There GitHub creates the App, with the
permissions and events that testplan needs, and setup saves its credentials.`,
		Example: `  testplan setup --url https://testplan.example.com
  testplan setup --url https://testplan.example.com --org my-org
  testplan setup --url https://testplan.example.com --github-url https://github.example.com`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runSetup(cmd, flags) },
	}
	cmd.Flags().StringVar(&flags.url, "url", "", "the `URL` at which GitHub will reach the service")
	cmd.Flags().StringVar(&flags.organization, "org", "",
		"the organization, by `NAME`, that will own the App (default: your account)")
	cmd.Flags().StringVar(&flags.githubURL, "github-url", "",
		"the `URL` of an Enterprise Server (default: TESTPLAN_GITHUB_URL, or github.com)")
	cmd.Flags().StringVar(&flags.name, "name", "", "the App's `NAME`, which you can still change on GitHub's page")
	cmd.Flags().StringVar(&flags.out, "out", "testplan.env", "the new `FILE` for the credentials")
	cmd.Flags().StringVar(&flags.listen, "listen", "127.0.0.1:0",
		"the `ADDRESS` of the setup page; fix the port to forward it over SSH")
	cmd.Flags().BoolVar(&flags.public, "public", false, "let other accounts install the App")
	cmd.Flags().BoolVar(&flags.actions, "actions", false,
		"also ask for Actions: write, so that the App can prove warnings in Actions")
	return cmd
}

func (f setupFlags) flow() (setup.Flow, error) {
	if f.url == "" {
		return setup.Flow{}, errors.New("--url is needed: the address at which GitHub will reach the service, " +
			"such as https://testplan.example.com")
	}
	name := "testplan"
	if f.organization != "" {
		name += "-" + f.organization // a name must be unique on its server
	}
	manifest, err := setup.NewManifest(cmp.Or(f.name, name), f.url, f.public)
	if err != nil {
		return setup.Flow{}, fmt.Errorf("--url %q %w", f.url, err)
	}
	if f.actions {
		manifest.AskForActions()
	}
	host, err := github.ParseHost(cmp.Or(f.githubURL, os.Getenv("TESTPLAN_GITHUB_URL")))
	if err != nil {
		return setup.Flow{}, fmt.Errorf("--github-url or TESTPLAN_GITHUB_URL: %w", err)
	}
	return setup.Flow{Host: host, Organization: f.organization, Manifest: manifest}, nil
}

func runSetup(cmd *cobra.Command, flags setupFlags) error {
	flow, err := flags.flow()
	if err != nil {
		return err
	}
	file, err := setup.CreateCredentialsFile(flags.out)
	if err != nil {
		return err
	}
	defer file.Close()
	listener, err := net.Listen("tcp", flags.listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}

	flow.Announce = func(url string) {
		fmt.Fprintf(cmd.ErrOrStderr(), "Open this address in a browser that is signed in to %s:\n\n  %s\n\n",
			flow.Host.Web, url)
	}
	flow.Save = func(app github.Credentials) error { return file.Save(setup.Environment(flow.Host, app)) }
	app, err := flow.Run(cmd.Context(), listener)
	if err != nil && app.ID != 0 {
		fmt.Fprint(cmd.OutOrStdout(), setup.Environment(flow.Host, app))
		return fmt.Errorf("%w; GitHub shows these credentials only once, so save the lines above", err)
	}
	if err != nil {
		return err
	}
	printNextSteps(cmd.OutOrStdout(), app.Registration, flags.out)
	if flags.actions {
		fmt.Fprintf(cmd.OutOrStdout(),
			"5. To have warnings proved, copy deploy/actions/testplan-prove.yml from testplan's\n"+
				"   source to %s, and add your toolchain to it.\n", names.ProveWorkflow)
	}
	return nil
}

func printNextSteps(w io.Writer, app github.Registration, file string) {
	if !filepath.IsAbs(file) {
		file = "./" + filepath.Clean(file) // a shell looks for a bare name on PATH
	}
	fmt.Fprintf(w, `Registered %[1]s. Its credentials are in %[2]s, which only you can read.

1. Start the service:
     set -a; . %[3]s; set +a
     testplan serve
2. Install the App on a repository, then run testplan doctor:
     %[4]s
3. Try it without blocking anyone. The starter config sets the gate to advisory:
     mkdir -p .github && testplan config > .github/testplan.yml
4. When you trust it, set "gate: warnings" and require the "testplan" check in the branch's
   rules. Choose %[1]s as its source, or anyone with write access can post a passing
   status of that name. GitHub offers the check once it has passed in the last 7 days.
`, printable(app.Name), file, shell.Quote(file), setup.InstallURL(app))
}
