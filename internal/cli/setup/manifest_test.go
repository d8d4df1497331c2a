package setup

import (
	"encoding/json"
	"os"
	"testing"
)

func TestTheWebhookAddress(t *testing.T) {
	for given, want := range map[string]string{
		"https://plans.example.com":          "https://plans.example.com/webhook",
		"https://plans.example.com/webhook/": "https://plans.example.com/webhook",
		"https://example.com/bots/":          "https://example.com/bots/webhook",
		"plans.example.com":                  "",
		"https://example.com/?a=b":           "",
	} {
		manifest, err := NewManifest("testplan", given, false)
		if manifest.Hook.URL != want || (err != nil) != (want == "") {
			t.Errorf("%s gives %q, %v; want %q", given, manifest.Hook.URL, err, want)
		}
	}
}

func TestTheDeployedManifestIsCurrent(t *testing.T) {
	manifest, err := NewManifest("testplan", "https://testplan.example.com", false)
	must(t, err)
	want, err := json.MarshalIndent(manifest, "", "  ")
	must(t, err)
	if got, _ := os.ReadFile("../../../deploy/app-manifest.json"); string(got) != string(want)+"\n" {
		t.Errorf("deploy/app-manifest.json should be:\n%s", want)
	}
}
