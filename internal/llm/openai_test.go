package llm_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/testkit/llmtest"
)

// configured returns the model of a server, with some variables changed.
func configured(t *testing.T, server *llmtest.Server, changes map[string]string) *llm.Model {
	t.Helper()
	env := server.Env()
	maps.Copy(env, changes)
	model, err := llm.FromEnv(func(name string) string { return env[name] })
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// raw returns the model of a server that the test writes by hand.
func raw(t *testing.T, path string, handler http.HandlerFunc) *llm.Model {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return configured(t, llmtest.New(t), map[string]string{"OPENAI_BASE_URL": server.URL + path})
}

func TestRequestInAzuresLayout(t *testing.T) {
	model := raw(t, "/openai/v1/", func(w http.ResponseWriter, r *http.Request) {
		var body map[string]json.RawMessage
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
			t.Error(err)
		}
		if r.URL.String() != "/openai/v1/chat/completions" || r.Header.Get("Authorization") != "Bearer test-key" {
			t.Errorf("got %s with %q", r.URL, r.Header.Get("Authorization"))
		}
		if fields := slices.Sorted(maps.Keys(body)); !slices.Equal(fields, []string{"max_tokens", "messages", "model", "response_format", "store", "stream"}) {
			t.Errorf("sent %v, want no temperature and no tools", fields)
		}
		fmt.Fprintf(w, `{"choices":[{"message":{"content":%q}}]}`, valid)
	})
	session := model.Start(llm.Budget{}, false)
	if _, err := llm.Ask(t.Context(), session, question()); err != nil {
		t.Fatal(err)
	}
	if usage := session.Usage(); usage.InputTokens == 0 || usage.OutputTokens == 0 {
		t.Errorf("usage is %+v, want an estimate where the server gives none", usage)
	}
}

func TestDialectIsLearnedOnce(t *testing.T) {
	for name, test := range map[string]struct {
		objection string
		objects   func(llmtest.Call) bool
		hasSchema bool
	}{
		"no json_schema": {"unknown parameter: response_format", func(c llmtest.Call) bool { return c.HasSchema }, false},
		"no max_tokens": {
			"Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
			func(c llmtest.Call) bool { return c.MaxTokens > 0 }, true,
		},
		"short replies": {
			"max_tokens is too large: 500. This model supports at most 256 completion tokens.",
			func(c llmtest.Call) bool { return c.MaxTokens != 256 }, true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := llmtest.New(t)
			server.Respond(func(call llmtest.Call) llmtest.Response {
				if test.objects(call) {
					return llmtest.Response{Status: http.StatusBadRequest, Text: test.objection}
				}
				return says(valid)
			})
			model := server.Model()
			for range 2 {
				if _, err := ask(t, model); err != nil {
					t.Fatal(err)
				}
			}
			if calls := server.Received(); len(calls) != 3 || calls[2].HasSchema != test.hasSchema {
				t.Errorf("got %+v, want one objection and two answers", calls)
			}
		})
	}
}

func TestReasoningModelGetsItsOwnLimitField(t *testing.T) {
	server := scripted(t, says(valid))
	if _, err := ask(t, configured(t, server, map[string]string{"TESTPLAN_MODEL": "gpt-6.1-sol"})); err != nil {
		t.Fatal(err)
	}
	if call := server.Received()[0]; call.MaxTokens != 0 || call.MaxCompletionTokens != 32_000 {
		t.Errorf("got %+v, want max_completion_tokens alone", call)
	}
}

func TestFailures(t *testing.T) {
	for name, test := range map[string]struct {
		response llmtest.Response
		want     error
		mentions string
		calls    int
	}{
		"refusal":              {llmtest.Response{Refusal: "I cannot help."}, llm.ErrRefused, "I cannot help.", 1},
		"filtered reply":       {llmtest.Response{Text: valid, FinishReason: "content_filter"}, llm.ErrRefused, "filter", 1},
		"filtered prompt":      {llmtest.Response{Status: 400, Text: strings.Repeat("policy ", 60) + "content_filter"}, llm.ErrRefused, "filter", 1},
		"wrong key":            {llmtest.Response{Status: 401, Text: "bad key test-key"}, llm.ErrRejected, "bad key [masked]; check OPENAI_API_KEY", 1},
		"wrong model":          {llmtest.Response{Status: 404, Text: "no such model"}, llm.ErrRejected, "TESTPLAN_MODEL", 1},
		"any other 400":        {llmtest.Response{Status: 400, Text: "no"}, llm.ErrRejected, "status 400", 2},
		"flagged prompt":       {llmtest.Response{Status: 400, Text: "Invalid prompt (invalid_prompt)"}, llm.ErrRefused, "filter", 1},
		"key refused with 400": {llmtest.Response{Status: 400, Text: "API key not valid."}, llm.ErrRejected, "check OPENAI_API_KEY", 1},
		"retired model":        {llmtest.Response{Status: 404, Text: "It has been deprecated (model_not_found)"}, llm.ErrRejected, "retired", 1},
		"no credit":            {llmtest.Response{Status: 429, Text: "See your plan (insufficient_quota)"}, llm.ErrRejected, "credit", 1},
		"effort not taken":     {llmtest.Response{Status: 400, Text: "Unsupported parameter: 'reasoning_effort'"}, llm.ErrRejected, "TESTPLAN_MODEL_EFFORT", 1},
		"all thinking":         {llmtest.Response{FinishReason: "length"}, llm.ErrTruncated, "TESTPLAN_MODEL_REPLY_TOKENS", 2},
		"outage":               {llmtest.Response{Status: 503, RetryAfter: "0"}, llm.ErrUnavailable, "status 503", 3},
		"long rate limit":      {llmtest.Response{Status: 429, RetryAfter: "3600"}, llm.ErrUnavailable, "status 429", 1},
	} {
		t.Run(name, func(t *testing.T) {
			server := scripted(t, test.response)
			_, err := ask(t, server.Model())
			if !errors.Is(err, test.want) || !strings.Contains(err.Error(), test.mentions) || server.Calls() != test.calls {
				t.Errorf("got %v after %d calls, want %v with %q after %d", err, server.Calls(), test.want, test.mentions, test.calls)
			}
		})
	}
}

func TestBodiesThatAreNoCompletion(t *testing.T) {
	for name, test := range map[string]struct {
		status int
		body   string
		want   error
	}{
		"error with 200":   {200, `{"error":{"message":"upstream failed"}}`, llm.ErrUnavailable},
		"402 with 200":     {200, `{"error":{"code":402,"message":"add credits"}}`, llm.ErrRejected},
		"failed midway":    {200, `{"choices":[{"finish_reason":"error","message":{"content":"{"}}]}`, llm.ErrUnavailable},
		"a proxy's page":   {200, `<html>Sign in</html>`, llm.ErrUnavailable},
		"errors in a list": {403, `[{"error":{"message":"denied"}}]`, llm.ErrRejected},
		"redirect":         {307, "", llm.ErrRejected},
	} {
		t.Run(name, func(t *testing.T) {
			elsewhere := llmtest.New(t)
			model := raw(t, "/v1", func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Location", elsewhere.URL+"/chat/completions")
				w.WriteHeader(test.status)
				_, _ = io.WriteString(w, test.body)
			})
			if _, err := model.Client.Complete(t.Context(), llm.Request{Schema: []byte("{}")}); !errors.Is(err, test.want) || elsewhere.Calls() > 0 {
				t.Errorf("got %v and %d calls elsewhere, want %v and none", err, elsewhere.Calls(), test.want)
			}
		})
	}
}

func TestOverflowShrinksTheContext(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	// The request is some 12,000 tokens, before its reply.
	for name, test := range map[string]struct {
		response llmtest.Response
		want     int
	}{
		"OpenAI":          {llmtest.Response{Status: 400, Text: "This model's maximum context length is 8192 tokens."}, 8192},
		"llama.cpp":       {llmtest.Response{Status: 400, Text: "request (11000 tokens) exceeds the available context size (4096 tokens)"}, 4096},
		"Anthropic":       {llmtest.Response{Status: 400, Text: "prompt is too long: 11000 tokens > 9000 maximum"}, 9000},
		"tokens a minute": {llmtest.Response{Status: 429, Text: "Request too large for m on tokens per min (TPM): Limit 10000, Requested 12000."}, 10000},
		"vLLM":            {llmtest.Response{Status: 400, Text: "max_tokens=32000 cannot be greater than max_model_len=max_total_tokens=8192."}, 8192},
		"cut by Ollama":   {llmtest.Response{Text: valid, PromptTokens: 8194}, 16384},
		"cut by half":     {llmtest.Response{Text: valid, PromptTokens: 5000}, 5000},
		"cut to its size": {llmtest.Response{Text: valid, PromptTokens: 8191}, 8191},
	} {
		t.Run(name, func(t *testing.T) {
			session, q := scripted(t, test.response).Model().Start(llm.Budget{}, false), question()
			q.Prompt = strings.Repeat("evidence ", 4300)
			_, err := llm.Ask(t.Context(), session, q)
			if _, ok := errors.AsType[*llm.ContextError](err); !ok || session.ContextTokens() != test.want {
				t.Errorf("got %v and a context of %d, want an overflow and %d", err, session.ContextTokens(), test.want)
			}
		})
	}
}

func TestReplyThatRunsOutOfContextIsAnOverflow(t *testing.T) {
	server := scripted(t, llmtest.Response{Text: "{", FinishReason: "length", PromptTokens: 4095})
	_, err := ask(t, server.Model())
	if overflow, ok := errors.AsType[*llm.ContextError](err); !ok || overflow.Limit != 4096 {
		t.Errorf("got %v, want a context of 4096", err)
	}
}
