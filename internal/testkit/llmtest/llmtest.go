// Package llmtest is an OpenAI-compatible server on loopback, for tests. By default it answers the
// drafter's real prompts with replies that are valid and cite the change under test.
package llmtest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"sync"
	"testing"

	"github.com/sashabaranov/go-openai"

	"github.com/testplan/testplan/internal/llm"
)

// ModelName is the name under which the server's model is configured.
const ModelName = "stand-in"

// Call is a request that the server received.
type Call struct {
	// Step is the drafter's step, such as investigate, redraft or refute.
	Step           string
	System, Prompt string
	// HasSchema is set where the request had a response_format.
	HasSchema bool
	// Schema is that of the response_format.
	Schema                         json.RawMessage
	MaxTokens, MaxCompletionTokens int
}

// Response is the server's answer to a call.
type Response struct {
	// Text is the assistant's message or, with a Status, the error's.
	Text string
	// Status, if set, makes the response an HTTP error.
	Status     int
	RetryAfter string
	// FinishReason defaults to stop, and PromptTokens to an estimate.
	FinishReason, Refusal string
	PromptTokens          int
}

// Server is safe for concurrent use.
type Server struct {
	// URL is the value for OPENAI_BASE_URL.
	URL string

	t       testing.TB
	closing chan struct{}

	mu      sync.Mutex
	calls   []Call
	respond func(Call) Response
	gate    *gate
}

type gate struct {
	arrive  func()
	release chan struct{}
}

// New starts a server that stops with the test.
func New(t testing.TB) *Server {
	s := &Server{t: t, closing: make(chan struct{}), respond: Answer}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = server.URL + "/v1"
	t.Cleanup(func() {
		close(s.closing)
		server.Close()
	})
	return s
}

// Env returns the environment variables that select this server.
func (s *Server) Env() map[string]string {
	return map[string]string{"TESTPLAN_MODEL": ModelName, "OPENAI_BASE_URL": s.URL, "OPENAI_API_KEY": "test-key"}
}

// Model returns the real client, pointed at this server.
func (s *Server) Model() *llm.Model {
	s.t.Helper()
	model, err := llm.FromEnv(func(name string) string { return s.Env()[name] })
	if err != nil {
		s.t.Fatal(err)
	}
	return model
}

// Calls counts the requests received, failed and blocked ones included.
func (s *Server) Calls() int { return len(s.Received()) }

// Drafts counts the requests for the steps with which a draft begins.
func (s *Server) Drafts() int { return len(s.Received("investigate", "redraft")) }

// Received returns the requests for the given steps, or all of them, in order of arrival.
func (s *Server) Received(steps ...string) []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.calls), func(c Call) bool {
		return len(steps) > 0 && !slices.Contains(steps, c.Step)
	})
}

// Respond sets how calls are answered from now on, as by [Answer], [Warn] or [Lighter].
func (s *Server) Respond(respond func(Call) Response) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.respond = respond
}

// Fail answers every call with an HTTP status, in a way that costs the client no waiting.
// Status 0 ends the outage.
func (s *Server) Fail(status int) {
	if status == 0 {
		s.Respond(Answer)
		return
	}
	s.Respond(func(Call) Response { return Response{Status: status, Text: http.StatusText(status), RetryAfter: "0"} })
}

// Block holds every call until release is called. The channel is closed when the first is held.
func (s *Server) Block() (arrived <-chan struct{}, release func()) {
	first := make(chan struct{})
	g := &gate{arrive: sync.OnceFunc(func() { close(first) }), release: make(chan struct{})}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.gate = g
	return first, sync.OnceFunc(func() { close(g.release) })
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	call, ok := readCall(r)
	if !ok {
		write(w, call, Response{Status: http.StatusNotFound, Text: "not a chat completion with two messages"})
		return
	}
	s.mu.Lock()
	s.calls = append(s.calls, call)
	held, respond := s.gate, s.respond
	s.mu.Unlock()
	if held != nil {
		held.arrive()
		select {
		case <-held.release:
		case <-r.Context().Done():
			return
		case <-s.closing:
			return
		}
	}
	write(w, call, respond(call))
}

var taskLine = regexp.MustCompile(`(?m)^Task: (\w+)$`)

func readCall(r *http.Request) (Call, bool) {
	var request struct {
		Messages            []struct{ Content string }
		MaxTokens           int `json:"max_tokens"`
		MaxCompletionTokens int `json:"max_completion_tokens"`
		Format              struct {
			Schema struct {
				Name   string
				Schema json.RawMessage
			} `json:"json_schema"`
		} `json:"response_format"`
	}
	err := json.NewDecoder(r.Body).Decode(&request)
	if err != nil || r.URL.Path != "/v1/chat/completions" || len(request.Messages) != 2 {
		return Call{}, false
	}
	call := Call{
		Step: request.Format.Schema.Name, HasSchema: request.Format.Schema.Name != "",
		Schema: request.Format.Schema.Schema,
		System: request.Messages[0].Content, Prompt: request.Messages[1].Content,
		MaxTokens: request.MaxTokens, MaxCompletionTokens: request.MaxCompletionTokens,
	}
	if match := taskLine.FindStringSubmatch(call.Prompt); match != nil {
		call.Step = match[1]
	}
	return call, true
}

func write(w http.ResponseWriter, call Call, response Response) {
	w.Header().Set("Content-Type", "application/json")
	if response.RetryAfter != "" {
		w.Header().Set("Retry-After", response.RetryAfter)
	}
	// Encoding fails only where the client has gone.
	if response.Status != 0 {
		w.WriteHeader(response.Status)
		_ = json.NewEncoder(w).Encode(openai.ErrorResponse{Error: &openai.APIError{Message: response.Text}})
		return
	}
	_ = json.NewEncoder(w).Encode(openai.ChatCompletionResponse{
		Model: ModelName,
		Choices: []openai.ChatCompletionChoice{{
			Message: openai.ChatCompletionMessage{
				Role: "assistant", Content: response.Text, Refusal: response.Refusal,
			},
			FinishReason: openai.FinishReason(cmp.Or(response.FinishReason, "stop")),
		}},
		Usage: openai.Usage{
			PromptTokens:     cmp.Or(response.PromptTokens, llm.EstimateTokens(call.System+call.Prompt)),
			CompletionTokens: llm.EstimateTokens(response.Text),
		},
	})
}
