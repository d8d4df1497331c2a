package llm_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/testkit/llmtest"
)

func TestAReplyGetsTheRoomThatCanBeSpared(t *testing.T) {
	for name, test := range map[string]struct {
		env         map[string]string
		budget      llm.Budget
		least, most int
	}{
		"by default":      {least: 32_000, most: 32_000},
		"as set":          {env: map[string]string{"TESTPLAN_MODEL_REPLY_TOKENS": "60000"}, least: 60_000, most: 60_000},
		"set below need":  {env: map[string]string{"TESTPLAN_MODEL_REPLY_TOKENS": "300"}, least: 300, most: 300},
		"a small context": {env: map[string]string{"TESTPLAN_MODEL_CONTEXT": "8192"}, least: 7000, most: 7400},
		"a tight cap":     {budget: llm.Budget{Tokens: 60_000}, least: 25_000, most: 31_000},
	} {
		t.Run(name, func(t *testing.T) {
			server := scripted(t, says(valid))
			if _, err := llm.Ask(t.Context(), configured(t, server, test.env).Start(test.budget, false), question()); err != nil {
				t.Fatal(err)
			}
			if got := server.Received()[0].MaxTokens; got < test.least || got > test.most {
				t.Errorf("the reply may have %d tokens, want %d to %d", got, test.least, test.most)
			}
		})
	}
}

func TestThinkingThatRunsOutIsCountedAndGetsMoreRoom(t *testing.T) {
	server := scripted(t, llmtest.Response{
		Status: 400, Text: "Could not finish the message because max_tokens or model output limit was reached.",
	}, says(valid))
	session := server.Model().Start(llm.Budget{}, false)
	if _, err := llm.Ask(t.Context(), session, question()); err != nil {
		t.Fatal(err)
	}
	again := server.Received()[1]
	if again.MaxTokens != 64_000 || !again.HasSchema || strings.Contains(again.Prompt, "half the length") {
		t.Errorf("asked again with %+v, want the same request with twice the room", again)
	}
	if got := session.Usage().OutputTokens; got < 32_000 {
		t.Errorf("counted %d output tokens, want the 32000 of the first try among them", got)
	}
}

func TestThinkingThatIsOnlyInTheTotalCounts(t *testing.T) {
	model := raw(t, "/v1", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"choices":[{"message":{"content":%q}}],
			"usage":{"prompt_tokens":90,"completion_tokens":40,"total_tokens":1090}}`, valid)
	})
	session := model.Start(llm.Budget{}, false)
	if _, err := llm.Ask(t.Context(), session, question()); err != nil {
		t.Fatal(err)
	}
	if got := session.Usage().OutputTokens; got != 1000 {
		t.Errorf("counted %d output tokens, want 1000", got)
	}
}

func TestEffortIsSentAndStorageIsDeclinedWhereTheServerAllows(t *testing.T) {
	var sent []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body map[string]json.RawMessage
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
			t.Error(err)
		}
		sent = append(sent, fmt.Sprintf("%s %s", body["reasoning_effort"], body["store"]))
		if body["store"] != nil {
			http.Error(w, `[{"error":{"message":"Unknown name \"store\": Cannot find field."}}]`, http.StatusBadRequest)
			return
		}
		fmt.Fprintf(w, `{"choices":[{"message":{"content":%q}}]}`, valid)
	}))
	defer server.Close()
	model := configured(t, llmtest.New(t), map[string]string{"OPENAI_BASE_URL": server.URL, "TESTPLAN_MODEL_EFFORT": "high"})
	for range 2 {
		if _, err := ask(t, model); err != nil {
			t.Fatal(err)
		}
	}
	if want := []string{`"high" false`, `"high" `, `"high" `}; !slices.Equal(sent, want) {
		t.Errorf("sent %q, want %q", sent, want)
	}
}

func TestAnEffortThatTheModelLacksIsAFaultInTheSettings(t *testing.T) {
	server := scripted(t, says(valid))
	_, err := ask(t, configured(t, server, map[string]string{"TESTPLAN_MODEL": "gpt-6.1-sol", "TESTPLAN_MODEL_EFFORT": "none"}))
	if !errors.Is(err, llm.ErrRejected) || !strings.Contains(err.Error(), "TESTPLAN_MODEL_EFFORT") {
		t.Errorf("got %v, want a rejection that names the setting", err)
	}
}

func TestAnObjectionTurnsOffNoSchemaThatItWasNotAbout(t *testing.T) {
	for objection, nextStep := range map[string]string{"something else is wrong": "judge", "the schema is too large": "other"} {
		server := scripted(t, llmtest.Response{Status: 400, Text: objection}, says(valid))
		session, next := server.Model().Start(llm.Budget{}, false), question()
		next.Step = nextStep
		for _, q := range []llm.Question[finding]{question(), next} {
			if _, err := llm.Ask(t.Context(), session, q); err != nil {
				t.Fatal(err)
			}
		}
		if calls := server.Received(); calls[1].HasSchema || !calls[2].HasSchema {
			t.Errorf("after %q: got %+v, want the resent request alone without a schema", objection, calls)
		}
	}
}
