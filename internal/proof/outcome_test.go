package proof

import (
	"strings"
	"testing"
)

// runs reads one run from each letter, and gives it the side's name as its message.
func runs(side Side, letters string) Runs {
	statuses := map[rune]Status{'p': Passed, 'f': Failed, 's': Skipped, 'b': Unbuilt, 'm': Missing, 'u': Unready}
	var all Runs
	for _, letter := range letters {
		all = append(all, Run{Status: statuses[letter], Message: "<" + string(side) + ">"})
	}
	return all
}

func TestDecide(t *testing.T) {
	for _, c := range []struct {
		head, base string
		want       Outcome
		says       string
	}{
		{"fff", "ppp", Reproduced, "<head>"},
		{"fff", "b", NewCode, "<head>"},
		{"fff", "fff", Preexisting, "On the change: <head>\nOn the base: <base>"},
		{"ppp", "fff", Fixed, "<base>"},
		{"ppp", "ppp", Passes, ""},
		{"ppp", "b", Passes, "cannot build"},
		{"pfp", "ppp", Flaky, "failed 1 of 3, and on the base it passed 3 of 3"},
		{"fff", "ppf", Flaky, "on the base it failed 1 of 3"},
		{"fs", "ppp", Flaky, "failed 1 of 2"},
		{"b", "", NotRun, "On the change it did not build: <head>"},
		{"s", "", NotRun, "was skipped"},
		{"m", "", NotRun, "was not found"},
		{"fff", "u", NotRun, "On the base it could not be set up: <base>"},
		{"fff", "s", NotRun, "On the base it was skipped"},
		{"fff", "m", NotRun, "On the base it was not found"},
		{"fff", "", NotRun, "On the base it was not tried."},
		{"", "", NotRun, "was not tried"},
	} {
		got, message := Decide(Result{Head: runs(Head, c.head), Base: runs(Base, c.base)})
		if got != c.want || !strings.Contains(message, c.says) {
			t.Errorf("%s against %s: got %s, %q; want %s, %q", c.head, c.base, got, message, c.want, c.says)
		}
	}
}
