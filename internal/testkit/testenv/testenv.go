// Package testenv lets a test ask for what a machine with only Go and git lacks.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Missing skips the test and names what it lacks. With TESTPLAN_TEST_STRICT set, as .ci/run
// does once it has installed everything, it fails the test instead.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("TESTPLAN_TEST_STRICT") != "" {
		t.Fatalf("missing: %s", what)
	}
	t.Skipf("missing: %s", what)
}

// Program returns the path of a program that the test needs.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name+" on PATH")
	}
	return path
}

// NPMPackage returns the folder of an npm package under TESTPLAN_TEST_NODE_MODULES.
func NPMPackage(t testing.TB, name string) string {
	t.Helper()
	modules := os.Getenv("TESTPLAN_TEST_NODE_MODULES")
	dir := filepath.Join(modules, filepath.FromSlash(name))
	if _, err := os.Stat(dir); modules == "" || err != nil {
		Missing(t, "the npm package "+name+", in the node_modules folder that TESTPLAN_TEST_NODE_MODULES names")
	}
	return dir
}

// PostgresURL returns a server on which the test may create databases.
func PostgresURL(t testing.TB) string {
	t.Helper()
	url := os.Getenv("TESTPLAN_TEST_POSTGRES_URL")
	if url == "" {
		Missing(t, "a Postgres server at TESTPLAN_TEST_POSTGRES_URL")
	}
	return url
}

// Registries stops a test that downloads packages, unless it has been allowed to.
func Registries(t testing.TB) {
	t.Helper()
	if os.Getenv("TESTPLAN_TEST_REGISTRIES") == "" {
		Missing(t, "leave to download packages, which TESTPLAN_TEST_REGISTRIES gives")
	}
}

// File stops the test unless a system package has installed the file.
func File(t testing.TB, path string) {
	t.Helper()
	if _, err := os.Stat(path); err != nil {
		Missing(t, path)
	}
}
