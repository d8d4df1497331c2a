// Package command reads /testplan commands out of a comment.
package command

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/service/names"
)

// Verb says what a command asks for.
type Verb string

// The verbs. Draft is also what a bare /testplan means.
const (
	Draft    Verb = "draft"
	Note     Verb = "note"
	Check    Verb = "check"
	Approve  Verb = "approve"
	Waive    Verb = "waive"
	Dismiss  Verb = "dismiss"
	Scaffold Verb = "scaffold"
	Prove    Verb = "prove"
	Commit   Verb = "commit"
	Help     Verb = "help"
)

const (
	// MaxText is the most characters in a note or a reason.
	MaxText = 2000
	// maxCommands bounds the work that one comment can ask for.
	maxCommands = 10
)

// Command is one request.
type Command struct {
	Verb Verb
	// Scenario is the id that a waiver names. It is empty for a waiver of the whole gate.
	Scenario string
	// Warning is the id that a dismissal names.
	Warning string
	// Subject is the id of the warning or scenario to prove, or whose test to commit. It may be empty.
	Subject string
	// Text is a note, or the reason for a waiver, an approval or a dismissal.
	Text string
	// Mistake says, in Markdown, why the command cannot run. The other fields are then empty.
	Mistake string
}

// NeedsWriteAccess reports whether the pull request's author, without write access, is refused.
func (v Verb) NeedsWriteAccess() bool {
	return v != Draft && v != Note && v != Check && v != Help
}

// Parse returns a comment's commands in order. A command starts a line of ordinary text:
// one in a quote, a list, a code block or the quoted part of an e-mail does not count.
func Parse(comment string) []Command {
	lines := splitLines(comment)
	var commands []Command
	for i, line := range lines {
		if rest, ok := line.invocation(); ok && len(commands) < maxCommands {
			commands = append(commands, parseOne(rest, lines[i+1:]))
		}
	}
	return commands
}

func (l line) invocation() (rest string, ok bool) {
	word, rest := firstWord(l.text)
	return rest, l.ordinary && strings.EqualFold(word, names.Command)
}

func parseOne(arguments string, following []line) Command {
	word, rest := firstWord(arguments)
	switch verb := Verb(strings.ToLower(strings.TrimRight(word, ":,.!"))); verb {
	case "", Draft:
		return Command{Verb: Draft}
	case Check, Scaffold, Help:
		return Command{Verb: verb}
	case Note:
		text := continued(rest, following, false)
		if text == "" {
			return Command{Mistake: "A note needs its text: `/testplan note <text>`."}
		}
		return bounded(Command{Verb: Note, Text: text})
	case Approve:
		return bounded(Command{Verb: Approve, Text: continued(rest, following, true)})
	case Waive:
		return parseWaiver(rest, following)
	case Dismiss:
		return parseDismissal(rest, following)
	case Prove, Commit:
		return parseSubject(verb, rest)
	default:
		return Command{Mistake: unknown(string(verb))}
	}
}

// The brackets are those of the help text, which people copy.
var scenarioID = regexp.MustCompile(`^\[?[Ss](\d{1,4})(/[\w.-]+)?\]?[:,.]?$`)

func parseWaiver(arguments string, following []line) Command {
	waiver := Command{Verb: Waive}
	word, rest := firstWord(arguments)
	if warningID.MatchString(word) {
		// It would waive the whole gate, which is far more than was meant.
		return Command{Mistake: "A warning is dismissed, not waived: `/testplan dismiss W1 <reason>`."}
	}
	if id := scenarioID.FindStringSubmatch(word); id != nil {
		waiver.Scenario, arguments = "S"+id[1]+id[2], rest
	}
	waiver.Text = continued(arguments, following, true)
	if !strings.ContainsFunc(waiver.Text, words.IsWordRune) {
		return Command{Mistake: "A waiver needs a reason: `/testplan waive [S2] <reason>`."}
	}
	return bounded(waiver)
}

var warningID = regexp.MustCompile(`^\[?[Ww](\d{1,6})\]?[:,.]?$`)

func parseDismissal(arguments string, following []line) Command {
	word, rest := firstWord(arguments)
	id, reason := warningID.FindStringSubmatch(word), continued(rest, following, true)
	if id == nil || !strings.ContainsFunc(reason, words.IsWordRune) {
		return Command{Mistake: "A dismissal names one warning and gives a reason: `/testplan dismiss W1 <reason>`."}
	}
	return bounded(Command{Verb: Dismiss, Warning: "W" + id[1], Text: reason})
}

func parseSubject(verb Verb, arguments string) Command {
	scenario, warning := scenarioID.FindStringSubmatch(arguments), warningID.FindStringSubmatch(arguments)
	switch {
	case arguments == "":
		return Command{Verb: verb}
	case scenario != nil:
		return Command{Verb: verb, Subject: "S" + scenario[1] + scenario[2]}
	case warning != nil:
		return Command{Verb: verb, Subject: "W" + warning[1]}
	default:
		const usage = "`/testplan %s` takes nothing, or the id of one warning or scenario: `/testplan %[1]s W1`."
		return Command{Mistake: fmt.Sprintf(usage, verb)}
	}
}

// continued joins the end of a command's line with the lines that carry it on.
func continued(first string, following []line, oneParagraph bool) string {
	text := []string{first}
	for _, next := range following {
		_, isCommand := next.invocation()
		if isCommand || endsOwnText(next.text) || oneParagraph && strings.TrimSpace(next.text) == "" {
			break
		}
		text = append(text, next.text)
	}
	return strings.TrimSpace(strings.Join(text, "\n"))
}

func bounded(c Command) Command {
	if length := utf8.RuneCountInString(c.Text); length > MaxText {
		const tooLong = "`/testplan %s` takes at most %d characters, and this has %d."
		return Command{Mistake: fmt.Sprintf(tooLong, c.Verb, MaxText, length)}
	}
	return c
}

// unknown does not repeat the word, so that nobody can speak through the bot.
func unknown(word string) string {
	const maxEdits, longest = 2, 20
	for _, verb := range []Verb{Approve, Prove, Commit, Waive, Dismiss, Scaffold, Check, Draft, Note, Help} {
		if len(word) <= longest && levenshtein.ComputeDistance(word, string(verb)) <= maxEdits {
			return fmt.Sprintf("That is not a command. Did you mean `/testplan %s`?", verb)
		}
	}
	return "That is not a command. `/testplan help` lists them."
}

func firstWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	end := strings.IndexFunc(text, unicode.IsSpace)
	if end < 0 {
		return text, ""
	}
	return text[:end], strings.TrimSpace(text[end:])
}
