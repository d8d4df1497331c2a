package display

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestNothingSteersATerminalOrARunner(t *testing.T) {
	const text = " ::error::a\x1b[2J\u009b\u202e ##[group]\n::warning::b std::sort"
	if got, want := Line(text), ` \::error::a�[2J�� ##\[group]�::warning::b std::sort`; got != want {
		t.Errorf("Line gives %q, want %q", got, want)
	}
	if got := Lines(text); !strings.HasSuffix(got, "\n"+`\::warning::b std::sort`) {
		t.Errorf("Lines gives %q", got)
	}
	var out strings.Builder
	var back string
	if err := JSON(&out, text); err != nil || json.Unmarshal([]byte(out.String()), &back) != nil || back != text {
		t.Errorf("%q reads back as %q: %v", out.String(), back, err)
	}
	if strings.ContainsAny(out.String(), "\x1b\u009b\u202e") || strings.Contains(out.String(), "##[") {
		t.Errorf("JSON gives %q", out.String())
	}
}
