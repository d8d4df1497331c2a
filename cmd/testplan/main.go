// Command testplan drafts and checks test plans, on a local repository or as a GitHub App.
package main

import (
	"os"

	"github.com/testplan/testplan/internal/cli"
)

func main() { os.Exit(cli.Main()) }
