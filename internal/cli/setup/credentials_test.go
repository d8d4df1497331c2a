package setup

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/service/settings"
	"github.com/testplan/testplan/internal/testkit/fakegithub"
)

func TestSavedCredentialsConfigureTheService(t *testing.T) {
	hub, err := fakegithub.Start(fakegithub.Options{Dir: t.TempDir()})
	must(t, err)
	defer hub.Close()
	app := github.Credentials{PrivateKey: hub.App().PEM(), WebhookSecret: `it's $(false) "x"`}
	app.ID = 7

	path := filepath.Join(t.TempDir(), "testplan.env")
	file, err := CreateCredentialsFile(path)
	must(t, err)
	must(t, file.Save(Environment(github.Host{Web: hub.URL}, app)))
	must(t, file.Close())
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the file is %v, %v", info, err)
	}

	got, err := settings.FromEnv(func(name string) string {
		shell := exec.Command("sh", "-c", `set -a; . "$1"; printenv "$2"`, "sh", path, name)
		shell.Env = []string{"PATH=" + os.Getenv("PATH")}
		value, _ := shell.Output() // printenv fails for a variable that is not set
		return strings.TrimSuffix(string(value), "\n")
	})
	must(t, err)
	if got.AppID != 7 || got.WebhookSecret != app.WebhookSecret || got.GitHubURL != hub.URL {
		t.Errorf("the service reads App %d, the secret %q and %s", got.AppID, got.WebhookSecret, got.GitHubURL)
	}

	if _, err := CreateCredentialsFile(path); err == nil || !strings.Contains(err.Error(), "another App's key") {
		t.Errorf("a second setup may overwrite the key: %v", err)
	}
}

func TestAnAbandonedSetupLeavesNoFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "testplan.env")
	file, err := CreateCredentialsFile(path)
	must(t, err)
	must(t, file.Close())
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the empty file stays: %v", err)
	}
}
