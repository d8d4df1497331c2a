// Package settings reads what the operator of the service sets in its environment.
// Every error names the variable at fault.
package settings

import (
	"cmp"
	"crypto/rsa"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v4"

	"github.com/testplan/testplan/internal/github"
)

// Settings configure the service. The model's own variables belong to package llm.
type Settings struct {
	AppID         int64
	PrivateKey    *rsa.PrivateKey
	WebhookSecret string
	// GitHubURL is the web address of GitHub, with no trailing slash.
	GitHubURL string
	Listen    string
	DataDir   string
	// DatabaseURL names a Postgres database. Empty means SQLite in DataDir.
	DatabaseURL string
	// Owners are the accounts that are served, in lower case. Empty means all.
	Owners []string

	LogLevel  slog.Level
	LogFormat string

	Workers                int
	WorkersPerInstallation int
	SweepInterval          time.Duration
	// BacklogPace is the time between checks that nobody is waiting for, such as those after a change of config.
	BacklogPace time.Duration
	// Quiet is how long a run of pushes must pause before the plan is drafted again.
	Quiet        time.Duration
	Lease        time.Duration
	PassTimeout  time.Duration
	DrainTimeout time.Duration

	GitTimeout      time.Duration
	RepositoryBytes int64
	CacheBytes      int64
	Retention       time.Duration

	Spend Spend
	// RunsPerPullRequest and RunsPerDay cap the runs of Actions. The day is one installation's, in UTC.
	RunsPerPullRequest, RunsPerDay int
}

// Spend caps model tokens, input and output together. A repository can only lower a cap.
type Spend struct {
	PullRequest int
	// Day is the cap for one installation in one UTC day.
	Day int
	// The outsider caps hold, besides the others, for authors without write access.
	OutsiderPullRequest int
	OutsiderDay         int
}

// Default returns the settings that an empty environment gives. It has no credentials.
func Default() Settings {
	return Settings{
		GitHubURL:              "https://github.com",
		Listen:                 ":8080",
		DataDir:                "testplan-data",
		LogFormat:              "json",
		Workers:                6,
		WorkersPerInstallation: 4,
		SweepInterval:          5 * time.Minute,
		BacklogPace:            20 * time.Second,
		Quiet:                  10 * time.Second,
		Lease:                  20 * time.Second,
		PassTimeout:            30 * time.Minute,
		DrainTimeout:           25 * time.Second,
		GitTimeout:             10 * time.Minute,
		RepositoryBytes:        5 << 30,
		CacheBytes:             20 << 30,
		Retention:              7 * 24 * time.Hour,
		RunsPerPullRequest:     30,
		RunsPerDay:             200,
		Spend: Spend{
			PullRequest: 1_000_000, Day: 10_000_000, OutsiderPullRequest: 300_000, OutsiderDay: 2_000_000,
		},
	}
}

// FromEnv reads the settings. The error joins one error for each variable that is wrong,
// and the settings that are right are returned with it.
func FromEnv(getenv func(string) string) (Settings, error) {
	s := Default()
	env := &reader{getenv: getenv}

	require(env, "TESTPLAN_APP_ID", &s.AppID, parseAppID)
	env.privateKey(&s.PrivateKey)
	// The secret is taken as it is, since trimming it would change every signature.
	s.WebhookSecret = getenv("TESTPLAN_WEBHOOK_SECRET")
	if strings.TrimSpace(s.WebhookSecret) == "" {
		env.fail("TESTPLAN_WEBHOOK_SECRET", errNotSet)
	}
	read(env, "TESTPLAN_GITHUB_URL", &s.GitHubURL, parseGitHubURL)
	read(env, "TESTPLAN_LISTEN", &s.Listen, parseListen)
	s.DataDir = cmp.Or(getenv("TESTPLAN_DATA_DIR"), s.DataDir)
	read(env, "TESTPLAN_DATABASE_URL", &s.DatabaseURL, parseDatabaseURL)
	read(env, "TESTPLAN_ALLOWED_OWNERS", &s.Owners, parseOwners)

	read(env, "TESTPLAN_LOG_LEVEL", &s.LogLevel, parseLogLevel)
	read(env, "TESTPLAN_LOG_FORMAT", &s.LogFormat, parseLogFormat)

	read(env, "TESTPLAN_WORKERS", &s.Workers, countBetween(1, 1000))
	read(env, "TESTPLAN_WORKERS_PER_INSTALLATION", &s.WorkersPerInstallation, countBetween(1, 1000))
	read(env, "TESTPLAN_SWEEP_INTERVAL", &s.SweepInterval, durationFrom(time.Second))
	read(env, "TESTPLAN_BACKLOG_PACE", &s.BacklogPace, durationFrom(0))
	read(env, "TESTPLAN_QUIET_PERIOD", &s.Quiet, durationFrom(0))
	read(env, "TESTPLAN_LEASE", &s.Lease, durationFrom(time.Second))
	read(env, "TESTPLAN_PASS_TIMEOUT", &s.PassTimeout, durationFrom(time.Second))
	read(env, "TESTPLAN_DRAIN_TIMEOUT", &s.DrainTimeout, durationFrom(time.Second))

	read(env, "TESTPLAN_GIT_TIMEOUT", &s.GitTimeout, durationFrom(time.Second))
	read(env, "TESTPLAN_MAX_REPOSITORY_SIZE", &s.RepositoryBytes, parseSize)
	read(env, "TESTPLAN_MAX_CACHE_SIZE", &s.CacheBytes, parseSize)
	read(env, "TESTPLAN_RETENTION", &s.Retention, durationFrom(time.Hour))

	tokens := countBetween(1, 1<<31-1)
	read(env, "TESTPLAN_TOKENS_PER_PULL_REQUEST", &s.Spend.PullRequest, tokens)
	read(env, "TESTPLAN_TOKENS_PER_DAY", &s.Spend.Day, tokens)
	read(env, "TESTPLAN_OUTSIDER_TOKENS_PER_PULL_REQUEST", &s.Spend.OutsiderPullRequest, tokens)
	read(env, "TESTPLAN_OUTSIDER_TOKENS_PER_DAY", &s.Spend.OutsiderDay, tokens)

	read(env, "TESTPLAN_RUNS_PER_PULL_REQUEST", &s.RunsPerPullRequest, countBetween(0, 1_000_000))
	read(env, "TESTPLAN_RUNS_PER_DAY", &s.RunsPerDay, countBetween(0, 1_000_000))

	return s, errors.Join(env.errs...)
}

// Serves reports whether the allow-list admits an account.
func (s Settings) Serves(owner string) bool {
	return len(s.Owners) == 0 || slices.Contains(s.Owners, strings.ToLower(owner))
}

// parseGitHubURL returns the web address of GitHub, given that or the address of its API.
func parseGitHubURL(text string) (string, error) {
	host, err := github.ParseHost(text)
	if err != nil {
		// The cause may quote the address, and that may hold a secret.
		return "", errors.New("is not an address such as https://github.example.com, " +
			"with no credentials, query or fragment")
	}
	return host.Web, nil
}

// ParsePrivateKey reads an App's PEM key. It accepts `\n` for line breaks, which is how
// a key fits on one line of an environment file.
func ParsePrivateKey(text string) (*rsa.PrivateKey, error) {
	key, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(strings.ReplaceAll(text, `\n`, "\n")))
	if err != nil {
		return nil, fmt.Errorf("does not hold an RSA private key in PEM form, "+
			"like the .pem file from the App's settings page: %w", err)
	}
	return key, nil
}
