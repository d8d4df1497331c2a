package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// release is set by the linker in a release build.
var release string

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version, and which languages this build parses",
		Example: "  testplan version",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "testplan", version())
			return err
		},
	}
}

func version() string {
	module, parsers := "", "parses Go only: built without cgo"
	if build, ok := debug.ReadBuildInfo(); ok {
		module = build.Main.Version
		for _, setting := range build.Settings {
			if setting.Key == "CGO_ENABLED" && setting.Value == "1" {
				parsers = "parses all eight languages"
			}
		}
	}
	return fmt.Sprintf("%s %s %s/%s (%s)",
		cmp.Or(release, module, "(devel)"), runtime.Version(), runtime.GOOS, runtime.GOARCH, parsers)
}
