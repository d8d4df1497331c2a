package secret

import (
	"strings"
	"testing"
)

// The secrets are put together here, so that no scanner takes this file for a leak.
var noise = strings.Repeat("a1B2c3D4", 8)

func TestMaskHidesSecrets(t *testing.T) {
	for text, want := range map[string]string{
		"use ghp_" + noise[:36] + ".":                     "use [masked].",
		`key := "sk-proj-` + noise[:40] + `"`:             `key := "[masked]"`,
		"id AKIA" + strings.ToUpper(noise[:16]):           "id [masked]",
		"xoxb-" + noise[:24]:                              "[masked]",
		"eyJ" + noise[:9] + ".eyJ" + noise + "." + noise:  "[masked]",
		"postgres://app:hunter2@db/app":                   "postgres://app:[masked]@db/app",
		"Authorization: Bearer " + noise[:32]:             "Authorization: Bearer [masked]",
		`const apiKey string = "` + noise[:24] + `"`:      `const apiKey string = "[masked]"`,
		"aws_secret_access_key = " + noise[:20] + "/x+9Z": "aws_secret_access_key = [masked]",
		`{"password": "` + noise[:12] + `"}`:              `{"password": "[masked]"}`,
		"12 + " + noise + "\n13 + " + noise:               "12 + [masked]\n13 + [masked]",

		"-----BEGIN RSA PRIVATE" + " KEY-----\n" + noise[:30] + "\n-----END RSA PRIVATE KEY-----": "-----BEGIN RSA PRIVATE" + " KEY-----\n[masked]\n-----END RSA PRIVATE KEY-----",
	} {
		if got := Mask(text); got != want {
			t.Errorf("Mask(%q)\n got %q\nwant %q", text, got, want)
		}
	}
}

func TestMaskLeavesCodeAlone(t *testing.T) {
	for _, text := range []string{
		"token := generateFencingToken(lease)",
		"secret = config.sharedClusterSecret",
		"lockToken: currentLockToken,",
		"fmt.Sprintf(`postgres://%s:%s@%s`, user, password, host)",
		"sha256 " + strings.Repeat("0a1b", 16),
		"the task-scheduling-and-dispatch-loop",
		`if line == "-----BEGIN PRIVATE` + ` KEY-----" { return parsePrivateKeyFromBlock(rest) }`,
	} {
		if got := Mask(text); got != text {
			t.Errorf("Mask(%q) = %q", text, got)
		}
	}
}

func FuzzMaskKeepsLines(f *testing.F) {
	f.Add("token =\n" + noise + "\nBearer " + noise)
	f.Fuzz(func(t *testing.T, text string) {
		if got := Mask(text); strings.Count(got, "\n") != strings.Count(text, "\n") {
			t.Errorf("Mask(%q) = %q", text, got)
		}
	})
}
