// Package contract holds the stand-in, and testplan's requests to it, to GitHub's own
// descriptions of its REST API, its webhooks and its GraphQL schema.
//
// The descriptions are npm packages. Each is read once a process, and only the schemas that a
// test touches are compiled.
package contract

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/testplan/testplan/internal/testkit/fakegithub"
)

// The npm packages that hold the descriptions.
const (
	restPackage    = "@octokit/openapi"
	webhookPackage = "@octokit/openapi-webhooks"
	graphQLPackage = "@octokit/graphql-schema"
)

// Start returns a stand-in that stops with the test, and fails the test with each request, reply
// or webhook that breaks the contract. It checks nothing without the npm packages, or in a short run.
func Start(t testing.TB) *fakegithub.Server {
	t.Helper()
	opts := fakegithub.Options{Dir: t.TempDir(), Fatal: func(err error) { t.Fatal(err) }}
	if installed() && !testing.Short() {
		var reported sync.Map
		report := func(err error) {
			if err == nil {
				return
			}
			if _, repeated := reported.LoadOrStore(err.Error(), true); !repeated {
				t.Errorf("GitHub's contract is broken: %v", err)
			}
		}
		opts.OnExchange = func(e fakegithub.Exchange) { report(checkExchange(e)) }
		opts.OnEvent = func(d fakegithub.Delivery) { report(checkDelivery(d)) }
	}
	server, err := fakegithub.Start(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return server
}

func checkExchange(e fakegithub.Exchange) error {
	if e.Op == fakegithub.OpCommit {
		return checkGraphQL(e)
	}
	return checkREST(e)
}

const modulesVariable = "TESTPLAN_TEST_NODE_MODULES"

func installed() bool {
	for _, name := range []string{restPackage, webhookPackage, graphQLPackage} {
		if _, err := os.Stat(packageFile(name, "")); err != nil {
			return false
		}
	}
	return os.Getenv(modulesVariable) != ""
}

func packageFile(name, file string) string {
	return filepath.Join(os.Getenv(modulesVariable), filepath.FromSlash(name), filepath.FromSlash(file))
}
