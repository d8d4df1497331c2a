package llm

import (
	"strings"
	"testing"
	"time"
)

// fromPairs reads an environment written as NAME=value words. No request is made.
func fromPairs(pairs string) (*Model, error) {
	env := map[string]string{}
	for pair := range strings.FieldsSeq(pairs) {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	return FromEnv(func(name string) string { return env[name] })
}

func TestKeyAloneSelectsNoModel(t *testing.T) {
	if model, err := fromPairs("OPENAI_API_KEY=k"); model != nil || err != nil {
		t.Errorf("got %+v, %v", model, err)
	}
}

func TestSettings(t *testing.T) {
	for pairs, want := range map[string]serverSettings{
		"OPENAI_API_KEY=k": {"m", defaultBaseURL, "k", fieldMaxCompletionTokens, defaultTimeout, ""},
		"OPENAI_BASE_URL=https://acme.openai.azure.com/openai/v1/": {
			"m", "https://acme.openai.azure.com/openai/v1", "", fieldMaxCompletionTokens, defaultTimeout, "",
		},
		"OPENAI_BASE_URL=http://localhost/v1 TESTPLAN_MODEL_TIMEOUT=90s": {"m", "http://localhost/v1", "", fieldMaxTokens, 90 * time.Second, ""},
		"OPENAI_API_KEY=k TESTPLAN_MODEL_EFFORT=High":                    {"m", defaultBaseURL, "k", fieldMaxCompletionTokens, defaultTimeout, "high"},
		"OPENAI_API_KEY=k TESTPLAN_MODEL_MAX_TOKENS_FIELD=max_tokens":    {"m", defaultBaseURL, "k", fieldMaxTokens, defaultTimeout, ""},
	} {
		model, err := fromPairs("TESTPLAN_MODEL=m " + pairs)
		if err != nil {
			t.Fatal(err)
		}
		if got := model.Client.(*openAI).serverSettings; got != want {
			t.Errorf("%s: got %+v, want %+v", pairs, got, want)
		}
	}
}

func TestBadSettingIsNamed(t *testing.T) {
	for _, pair := range []string{
		"OPENAI_API_KEY=", "OPENAI_BASE_URL=user:hunter2@localhost", "OPENAI_BASE_URL=http://localhost/v1?api-version=1",
		"TESTPLAN_MODEL_TIMEOUT=90", "TESTPLAN_MODEL_TIMEOUT=-1s", "TESTPLAN_MODEL_CONTEXT=2048", "TESTPLAN_MODEL_CONTEXT=8k",
		"TESTPLAN_MODEL_MAX_TOKENS_FIELD=limit", "TESTPLAN_MODEL_EFFORT=hard", "TESTPLAN_MODEL_REPLY_TOKENS=32k",
	} {
		name, _, _ := strings.Cut(pair, "=")
		_, err := fromPairs("TESTPLAN_MODEL=m OPENAI_API_KEY=k " + pair)
		if err == nil || !strings.Contains(err.Error(), name) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", pair, err)
		}
	}
}
