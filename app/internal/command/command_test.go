package command

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

var examples = map[string]struct {
	comment string
	want    []Command
}{
	"bare":            {"/testplan", []Command{{Verb: Draft}}},
	"case and spaces": {"  /TestPlan \t CHECK  \r\n", []Command{{Verb: Check}}},
	"no-break space":  {"/testplan\u00a0help", []Command{{Verb: Help}}},
	"prove": {"/testplan prove\n/testplan prove s2/disk\n/testplan commit [w1]", []Command{
		{Verb: Prove}, {Verb: Prove, Subject: "S2/disk"}, {Verb: Commit, Subject: "W1"},
	}},
	"after other text":   {"Thanks.\r\n/testplan scaffold", []Command{{Verb: Scaffold}}},
	"approval's reason":  {"/testplan approve S1 is the one\n\nUnrelated.", []Command{{Verb: Approve, Text: "S1 is the one"}}},
	"whole waiver":       {"/testplan waive a revert", []Command{{Verb: Waive, Text: "a revert"}}},
	"scenario waiver":    {"/testplan waive s2: needs\nthree hosts", []Command{{Verb: Waive, Scenario: "S2", Text: "needs\nthree hosts"}}},
	"brackets copied":    {"/testplan waive [S2/admin-api] later", []Command{{Verb: Waive, Scenario: "S2/admin-api", Text: "later"}}},
	"note of paragraphs": {"/testplan note Reads use leases.\n\n- 5 s long", []Command{{Verb: Note, Text: "Reads use leases.\n\n- 5 s long"}}},
	"dismissal":          {"/testplan dismiss w2: the disk has a battery", []Command{{Verb: Dismiss, Warning: "W2", Text: "the disk has a battery"}}},
	"bare dismissal":     {"/testplan dismiss W1", []Command{{Mistake: "A dismissal names one warning and gives a reason: `/testplan dismiss W1 <reason>`."}}},
	"waived warning":     {"/testplan waive W1 fine", []Command{{Mistake: "A warning is dismissed, not waived: `/testplan dismiss W1 <reason>`."}}},
	"two commands": {"/testplan waive S1 slow\n/testplan approve", []Command{
		{Verb: Waive, Scenario: "S1", Text: "slow"}, {Verb: Approve},
	}},

	"mail with a quote": {
		"/testplan note Use the WAL.\r\n\r\nOn Mon, 5 Jan 2026 at 10:00, testplan[bot] <\r\nnotifications@example.com> wrote:\r\n\r\n> /testplan waive x\r\n",
		[]Command{{Verb: Note, Text: "Use the WAL."}},
	},
	"mail with a signature": {"/testplan waive a revert\n-- \nThe maintainer", []Command{{Verb: Waive, Text: "a revert"}}},
	"mail under the quote":  {"On Monday the author wrote:\n> ready?\n\n/testplan approve", []Command{{Verb: Approve}}},
	"mail quoted bare":      {"/testplan check\n\n-----Original Message-----\n\n/testplan approve", []Command{{Verb: Check}}},
	"mail under headers":    {"No.\n\nFrom: author\nSent: Monday\n\n/testplan approve", nil},

	"quote":            {"> /testplan approve", nil},
	"lazy quote":       {"> try\n/testplan approve", nil},
	"fence":            {"```\n/testplan approve\n```", nil},
	"unclosed fence":   {"~~~sh\n\n/testplan approve", nil},
	"indented code":    {"Type:\n\n    /testplan approve", nil},
	"code span":        {"`/testplan approve`", nil},
	"long code span":   {"`type\n/testplan approve` here", nil},
	"HTML comment":     {"<!--\n\n/testplan approve\n\n-->", nil},
	"HTML quote":       {"<blockquote>\n\n/testplan approve\n\n</blockquote>\n\n/testplan help", []Command{{Verb: Help}}},
	"after a pre":      {"<pre>\n/testplan approve\n</pre>\n\n/testplan help", []Command{{Verb: Help}}},
	"list":             {"- /testplan approve", nil},
	"heading":          {"# /testplan approve", nil},
	"within a line":    {"please run /testplan", nil},
	"a longer command": {"/testplanner", nil},

	"typo":          {"/testplan aprove", []Command{{Mistake: "That is not a command. Did you mean `/testplan approve`?"}}},
	"unknown":       {"/testplan @everyone", []Command{{Mistake: "That is not a command. `/testplan help` lists them."}}},
	"empty note":    {"/testplan note", []Command{{Mistake: "A note needs its text: `/testplan note <text>`."}}},
	"empty reason":  {"/testplan waive S2 -", []Command{{Mistake: "A waiver needs a reason: `/testplan waive [S2] <reason>`."}}},
	"overlong note": {"/testplan note " + strings.Repeat("é", MaxText+1), []Command{{Mistake: "`/testplan note` takes at most 2000 characters, and this has 2001."}}},
}

func TestParse(t *testing.T) {
	for name, example := range examples {
		if diff := cmp.Diff(example.want, Parse(example.comment)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestACommandInAQuotingTagIsNotRunWhereverTheTagOpens(t *testing.T) {
	for _, tag := range []string{"blockquote", "pre", "code"} {
		for _, opening := range []string{"<%s>\n", "They wrote: <%s>\n", "They wrote: <%s>\n\n", "*They wrote: <%s> this*\n"} {
			comment := fmt.Sprintf(opening+"/testplan waive not needed\n</%[1]s>\n\n/testplan help", tag)
			if diff := cmp.Diff([]Command{{Verb: Help}}, Parse(comment)); diff != "" {
				t.Errorf("%q (-want +got):\n%s", comment, diff)
			}
		}
		if got := Parse("Mind the `<" + tag + ">`.\n/testplan help"); len(got) != 1 {
			t.Errorf("a code span that names <%s> left %+v", tag, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, example := range examples {
		f.Add(example.comment)
	}
	f.Fuzz(func(t *testing.T, comment string) {
		commands := Parse(comment)
		if len(commands) > maxCommands {
			t.Errorf("%d commands", len(commands))
		}
		for _, c := range commands {
			needsText := c.Verb == Note || c.Verb == Waive
			if (c.Verb == "") == (c.Mistake == "") || needsText && c.Text == "" || utf8.RuneCountInString(c.Text) > MaxText {
				t.Errorf("malformed: %+v", c)
			}
		}
		quoted := "> " + strings.NewReplacer("\n", "\n> ", "\r", "\r> ").Replace(comment)
		if got := Parse(quoted); got != nil {
			t.Errorf("quoting left %+v", got)
		}
	})
}
