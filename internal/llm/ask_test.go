package llm_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/testkit/llmtest"
)

type finding struct {
	Why     string `json:"why"`
	Pitfall string `json:"pitfall" enum:"pitfall"`
	Lines   []int  `json:"lines"`
}

const valid = `{"why":"a lock moved","pitfall":"deadlock","lines":[3]}`

func question() llm.Question[finding] {
	return llm.Question[finding]{
		Step: "judge", System: "Be brief.", Prompt: "What broke?", MaxOutputTokens: 500,
		Enums: llm.Enums{"pitfall": {"deadlock", "stale-read"}},
	}
}

// scripted answers with each response in turn, and repeats the last.
func scripted(t *testing.T, responses ...llmtest.Response) *llmtest.Server {
	server := llmtest.New(t)
	var calls atomic.Int64
	server.Respond(func(llmtest.Call) llmtest.Response { return responses[min(int(calls.Add(1)), len(responses))-1] })
	return server
}

func says(text string) llmtest.Response { return llmtest.Response{Text: text} }

func ask(t *testing.T, model *llm.Model) (*finding, error) {
	return llm.Ask(t.Context(), model.Start(llm.Budget{}, false), question())
}

func TestTheSchemaGoesInThePromptOnlyOnceAServerHasIgnoredIt(t *testing.T) {
	server := scripted(t, says("{}"), says(valid))
	model := server.Model()
	for range 2 {
		if _, err := ask(t, model); err != nil {
			t.Fatal(err)
		}
	}
	const want = `{"type":"object","properties":{"why":{"type":"string"},` +
		`"pitfall":{"type":"string","enum":["deadlock","stale-read"]},"lines":{"type":"array","items":{"type":"integer"}}},` +
		`"required":["why","pitfall","lines"],"additionalProperties":false}`
	for i, call := range server.Received() {
		if !call.HasSchema || strings.HasSuffix(call.Prompt, want) != (i > 0) {
			t.Errorf("call %d: response_format sent: %t; prompt:\n%s", i, call.HasSchema, call.Prompt)
		}
	}
}

func TestUntidyRepliesCostNoSecondCall(t *testing.T) {
	for name, test := range map[string]struct{ reply, why string }{
		"fenced":          {"```json\n" + valid + "\n```", "a lock moved"},
		"in prose":        {"Given func f() { g() }, I say:\n" + valid + "\nAnything else?", "a lock moved"},
		"after thoughts":  {`<think>{"why":"no","pitfall":"deadlock","lines":[]}</think>` + valid, "a lock moved"},
		"trailing commas": {`{"why":"x,]","pitfall":"deadlock","lines":[3, ],` + "\n}", "x,]"},
		"raw line break":  {"{\"why\":\"one\n\t\\\"two\\\"\",\"pitfall\":\"deadlock\",\"lines\":[]}", "one\n\t\"two\""},
		"stray backslash": {`{"why":"\d+ \\","pitfall":"deadlock","lines":[]}`, `\d+ \`},
	} {
		t.Run(name, func(t *testing.T) {
			server := scripted(t, says(test.reply))
			got, err := ask(t, server.Model())
			if err != nil || got.Why != test.why || server.Calls() != 1 {
				t.Errorf("got %+v, %v in %d calls; want %q in one", got, err, server.Calls(), test.why)
			}
		})
	}
}

func TestBadReplyGetsOneMoreTryWithTheReason(t *testing.T) {
	for name, test := range map[string]struct {
		reply  llmtest.Response
		reason string
		err    error
	}{
		"prose":         {says("Looks fine."), "holds no JSON object", llm.ErrBadReply},
		"empty":         {says(""), "holds no JSON object", llm.ErrBadReply},
		"half":          {says(valid[:30]), "ends too soon", llm.ErrBadReply},
		"broken":        {says(`{"why" "x"}`), "is broken after", llm.ErrBadReply},
		"missing field": {says(`{"why":"x","pitfall":"deadlock"}`), "lines", llm.ErrBadReply},
		"not in enum":   {says(strings.Replace(valid, "deadlock", "gremlins", 1)), "/pitfall", llm.ErrBadReply},
		"extra field":   {says(strings.Replace(valid, "{", `{"verdict":"skip",`, 1)), "verdict", llm.ErrBadReply},
		"cut off":       {llmtest.Response{Text: valid[:30], FinishReason: "length"}, "cut off", llm.ErrTruncated},
	} {
		t.Run(name, func(t *testing.T) {
			server := scripted(t, test.reply, says(valid))
			if _, err := ask(t, server.Model()); err != nil {
				t.Fatal(err)
			}
			calls := server.Received()
			if note := strings.TrimPrefix(calls[1].Prompt, calls[0].Prompt); !strings.Contains(note, test.reason) {
				t.Errorf("the model was told %q, want %q", note, test.reason)
			}
			server = scripted(t, test.reply)
			if _, err := ask(t, server.Model()); !errors.Is(err, test.err) || server.Calls() != 2 {
				t.Errorf("got %v after %d calls, want %v after 2", err, server.Calls(), test.err)
			}
		})
	}
}

func TestCutOffReplyGetsMoreRoom(t *testing.T) {
	server := scripted(t, llmtest.Response{FinishReason: "length"}, says(valid))
	if _, err := ask(t, server.Model()); err != nil || server.Received()[1].MaxTokens != 64_000 {
		t.Errorf("got %v with %+v, want the limit doubled", err, server.Received())
	}
}

func TestSecretsNeverLeave(t *testing.T) {
	secret := "ghp_" + strings.Repeat("a1B2", 9)
	server := scripted(t, says("not JSON, but "+secret), says(valid))
	q := question()
	q.System, q.Prompt = q.System+" "+secret, q.Prompt+" "+secret
	if _, err := llm.Ask(t.Context(), server.Model().Start(llm.Budget{}, false), q); err != nil {
		t.Fatal(err)
	}
	for _, call := range server.Received() {
		if strings.Contains(call.System+call.Prompt, secret) {
			t.Errorf("sent the secret in:\n%s", call.Prompt)
		}
	}
}

func TestCache(t *testing.T) {
	dir := t.TempDir()
	server := scripted(t, says("junk"), says("junk"), says("junk"), says("```\n"+valid+"\n```"))
	model := server.Model().With(llm.DiskCache(dir), nil)
	costs := func(what string, want int, fresh bool, q llm.Question[finding]) {
		t.Helper()
		session := model.Start(llm.Budget{}, fresh)
		if _, err := llm.Ask(t.Context(), session, q); err != nil || session.Usage().Calls != want {
			t.Errorf("%s: %v after %d calls, want %d", what, err, session.Usage().Calls, want)
		}
	}
	if _, err := ask(t, model); !errors.Is(err, llm.ErrBadReply) {
		t.Fatalf("got %v, want a bad reply", err)
	}
	costs("after an invalid reply", 2, false, question())
	costs("repeated", 0, false, question())
	costs("fresh", 1, true, question())

	other := question()
	other.Prompt += "?"
	costs("another prompt", 1, false, other)
	model.Name = "another"
	costs("another model", 1, false, question())

	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, file := range files {
		if err := os.WriteFile(file, []byte("{"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	costs("damaged entry", 1, false, question())
	model.Cache = llm.DiskCache(files[0])
	costs("unusable folder", 1, false, question())
}

func TestDiskCacheForgetsOldReplies(t *testing.T) {
	dir := t.TempDir()
	cache, longAgo := llm.DiskCache(dir), time.Now().AddDate(0, -2, 0)
	err := errors.Join(
		cache.Put(t.Context(), "old", []byte("1")), cache.Put(t.Context(), "recent", []byte("2")),
		os.Chtimes(filepath.Join(dir, "old.json"), longAgo, longAgo), cache.Put(t.Context(), "new", []byte("3")),
	)
	if err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]bool{"old": false, "recent": true, "new": true} {
		if _, found, err := cache.Get(t.Context(), key); found != want || err != nil {
			t.Errorf("%s: found is %t (%v), want %t", key, found, err, want)
		}
	}
}
