package prove

import (
	"testing"

	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/testkit/gittest"
)

func TestDecide(t *testing.T) {
	head := openStoreChange(t).Head
	for _, c := range []struct {
		why string
		trial
		want proof.Outcome
	}{
		{"the oracle fails", caught, proof.Reproduced},
		{"own code crashes", trial{"ccc", "ppp", "ppp", "ppp"}, proof.Reproduced},
		{"own code hangs", trial{"hhh", "ppp", "ppp", "ppp"}, proof.Reproduced},
		{"set-up fails", trial{"aaa", "ppp", "ppp", "ppp"}, proof.NotRun},
		{"set-up fails once", trial{"oao", "ppp", "ppp", "ppp"}, proof.NotRun},
		{"the test itself crashes", trial{"ttt", "ppp", "ppp", "ppp"}, proof.NotRun},
		{"the control fails", trial{"ooo", "ppp", "ooo", "ppp"}, proof.NotRun},
		{"the control fails once", trial{"ooo", "ppp", "ppo", "ppp"}, proof.NotRun},
		{"the control is skipped", trial{"ooo", "ppp", "s", ""}, proof.NotRun},
		{"the base does not build", onlyOnHead, proof.NewCode},
		{"the base lacks a name", trial{"ooo", "ttt", "ppp", "ppp"}, proof.NewCode},
		{"the base cannot take the steps", trial{"ooo", "ccc", "ppp", "ccc"}, proof.NewCode},
		{"the base lacks a setting", trial{"ooo", "aaa", "ppp", "aaa"}, proof.NewCode},
		{"the base crashes on the trigger", trial{"ooo", "ccc", "ppp", "ppp"}, proof.Preexisting},
		{"the base fails at the oracle", trial{"ooo", "ooo", "ppp", "ooo"}, proof.Preexisting},
		{"the base never meets the trigger", trial{"ooo", "aaa", "ppp", "ppp"}, proof.NotRun},
		{"the change repairs it", trial{"ppp", "ooo", "ppp", "ppp"}, proof.Fixed},
	} {
		results := c.results(proof.Request{Tests: make([]proof.Test, 2)})
		if got, message := Decide(head, results[0], results[1]); got != c.want {
			t.Errorf("%s: got %s (%s), want %s", c.why, got, message, c.want)
		}
	}
}

func TestAQuotedMarkIsNoOracle(t *testing.T) {
	for message, want := range map[string]bool{
		"ORACLE: lost":                                   true,
		"AssertionError: 1 != 2 : ORACLE: lost":          true,
		"assertion `left == right` failed: ORACLE: lost": true,
		"  assert ok, 'ORACLE: lost'\nE ORACLE: lost":    true,
		`t.Fatalf("ORACLE: lost")`:                       false,
		"    assert read() == 1, f'ORACLE: lost'":        false,
		"assert!(\n    \"ORACLE: lost\"":                 false,
	} {
		if got := oracleAt(message) >= 0; got != want {
			t.Errorf("%q: got %t", message, got)
		}
	}
}

func TestThroughOwnCode(t *testing.T) {
	head := openChange(t, gittest.Files{
		"panic.go": "", "kv/ha.py": "", "tests/test_ha.py": "", "engine/src/log.rs": "", "engine/tests/log.rs": "",
		"src/main/java/kv/Wal.java": "", "src/queue.ts": "",
	}, gittest.Files{"panic.go": "package kv\n"}).Head
	for trace, want := range map[string]bool{
		"\t/tree/panic.go:3 +0x1d":                               true,
		"kv/ha.py:12: in promote":                                true,
		`  File "/tree/kv/ha.py", line 12 in promote`:            true,
		"panicked at src/log.rs:4:9:":                            true,
		"   at ./src/log.rs:4:9":                                 true,
		"\tat kv.Wal.sync(Wal.java:40)":                          true,
		"\tat app//kv.Wal$Syncer.lambda$run$0(Wal.java:40)":      true,
		"\tat org.library.Wal.sync(Wal.java:40)":                 false,
		"panicked at tests/../src/log.rs:4:9:":                   true,
		"  at Queue.add (/tree/src/queue.ts:4:9)":                true,
		"\t/usr/local/go/src/runtime/panic.go:3":                 false,
		"\t/cache/mod/example.com/x@v1.0.0/panic.go:3":           false,
		"tests/test_ha.py:12: in test_promote":                   false,
		"/venv/lib/python3.12/site-packages/kv/ha.py:12: in f":   false,
		"panicked at tests/log.rs:4:9:":                          false,
		"  at /tree/node_modules/other/src/queue.ts:4:9":         false,
		"the test could not open panic.go, which does not exist": false,
	} {
		if got := throughOwnCode(head, trace); got != want {
			t.Errorf("%q: got %t", trace, got)
		}
	}
}
