package settings_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/service/settings"
)

type env = map[string]string

var key = sync.OnceValue(func() string {
	generated, err := rsa.GenerateKey(rand.Reader, 1024)
	if err != nil {
		panic(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(generated)}))
})

func read(changes env) (settings.Settings, error) {
	all := env{"TESTPLAN_APP_ID": "12", "TESTPLAN_PRIVATE_KEY": key(), "TESTPLAN_WEBHOOK_SECRET": " secret"}
	maps.Copy(all, changes)
	return settings.FromEnv(func(name string) string { return all[name] })
}

func TestValuesAreRead(t *testing.T) {
	s, err := read(env{
		"TESTPLAN_PRIVATE_KEY":    strings.ReplaceAll(key(), "\n", `\n`),
		"TESTPLAN_GITHUB_URL":     "https://git.example.com/api/v3/",
		"TESTPLAN_ALLOWED_OWNERS": "Acme, other",
		"TESTPLAN_MAX_CACHE_SIZE": "2GiB",
		"TESTPLAN_QUIET_PERIOD":   "0s",
		"TESTPLAN_SWEEP_INTERVAL": "90s",
	})
	if err != nil {
		t.Fatal(err)
	}
	if s.AppID != 12 || s.PrivateKey == nil || s.WebhookSecret != " secret" || s.GitHubURL != "https://git.example.com" ||
		s.CacheBytes != 2<<30 || s.Quiet != 0 || s.SweepInterval != 90*time.Second {
		t.Errorf("got %+v", s)
	}
	if !s.Serves("ACME") || s.Serves("acme-2") || !settings.Default().Serves("anyone") {
		t.Errorf("the allow-list %q is not obeyed", s.Owners)
	}
}

func TestKeyFromAFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "app.pem")
	if err := os.WriteFile(file, []byte(key()), 0o600); err != nil {
		t.Fatal(err)
	}
	if s, err := read(env{"TESTPLAN_PRIVATE_KEY": "", "TESTPLAN_PRIVATE_KEY_FILE": file}); err != nil || s.PrivateKey == nil {
		t.Errorf("got no key: %v", err)
	}
	if _, err := read(env{"TESTPLAN_PRIVATE_KEY_FILE": file}); err == nil || !strings.Contains(err.Error(), "both") {
		t.Errorf("with two keys, got %v", err)
	}
}

func TestEveryMistakeIsNamedAndNoSecretRepeated(t *testing.T) {
	mistakes := env{
		"TESTPLAN_APP_ID":           "Iv1.abc",
		"TESTPLAN_PRIVATE_KEY":      "hunter2",
		"TESTPLAN_PRIVATE_KEY_FILE": "-----BEGIN RSA PRIVATE KEY-----hunter2",
		"TESTPLAN_WEBHOOK_SECRET":   "  ",
		"TESTPLAN_GITHUB_URL":       "https://kim:hunter2@git.example.com",
		"TESTPLAN_DATABASE_URL":     "mysql://kim:hunter2@db.example.com",
		"TESTPLAN_LISTEN":           "8080",
		"TESTPLAN_ALLOWED_OWNERS":   "acme/store",
		"TESTPLAN_LOG_LEVEL":        "loud",
		"TESTPLAN_LOG_FORMAT":       "xml",
		"TESTPLAN_WORKERS":          "0",
		"TESTPLAN_LEASE":            "20",
		"TESTPLAN_QUIET_PERIOD":     "-1s",
		"TESTPLAN_MAX_CACHE_SIZE":   "20",
		"TESTPLAN_TOKENS_PER_DAY":   "unlimited",
	}
	_, err := read(mistakes)
	if err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Fatalf("got %v", err)
	}
	for variable := range mistakes {
		if !strings.Contains("\n"+err.Error(), "\n"+variable+" ") {
			t.Errorf("no line names %s in:\n%v", variable, err)
		}
	}
}

func TestAPathInPlaceOfTheKeyPointsToTheOtherVariable(t *testing.T) {
	_, err := read(env{"TESTPLAN_PRIVATE_KEY": "/etc/testplan/key.pem"})
	if err == nil || !strings.Contains(err.Error(), "put it in TESTPLAN_PRIVATE_KEY_FILE") {
		t.Errorf("got %v", err)
	}
}
