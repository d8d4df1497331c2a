// Command demo shows testplan at work on a pull request, with no key, account or network.
package main

import (
	"os"

	"github.com/testplan/testplan/internal/cli/demo"
)

func main() { os.Exit(demo.Main()) }
