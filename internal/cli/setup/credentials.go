package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/shell"
)

// CredentialsFile is claimed before the flow starts, so that a path that cannot be written is
// found while there is still nothing to lose.
type CredentialsFile struct {
	file  *os.File
	saved bool
}

// CreateCredentialsFile makes a new file that only its owner can read.
func CreateCredentialsFile(path string) (*CredentialsFile, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s exists and may hold another App's key; move it, or choose another --out", path)
	}
	if err != nil {
		return nil, err
	}
	return &CredentialsFile{file: file}, nil
}

// Save writes the environment and syncs it.
func (c *CredentialsFile) Save(environment string) error {
	if _, err := c.file.WriteString(environment); err != nil {
		return err
	}
	c.saved = true
	return c.file.Sync()
}

// Close removes the file unless something was saved in it.
func (c *CredentialsFile) Close() error {
	err := c.file.Close()
	if !c.saved {
		err = errors.Join(err, os.Remove(c.file.Name()))
	}
	return err
}

// Environment returns the service's settings as lines that a shell, systemd and Compose all read.
func Environment(host github.Host, app github.Credentials) string {
	var b strings.Builder
	for _, setting := range [][2]string{
		{"TESTPLAN_GITHUB_URL", host.Web},
		{"TESTPLAN_APP_ID", strconv.FormatInt(app.ID, 10)},
		{"TESTPLAN_WEBHOOK_SECRET", app.WebhookSecret},
		{"TESTPLAN_PRIVATE_KEY", strings.NewReplacer("\r", "", "\n", `\n`).Replace(strings.TrimSpace(app.PrivateKey))},
	} {
		fmt.Fprintf(&b, "%s=%s\n", setting[0], shell.Quote(setting[1]))
	}
	return b.String()
}
