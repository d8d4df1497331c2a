package llmtest

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"

	"github.com/testplan/testplan/internal/llm"
)

// Values gives fields of a reply by name, at any depth, or as "parent.name". Each is encoded as
// JSON. Where the schema has a list of objects, the number n asks for n of them.
type Values map[string]any

// Answer replies to any step with one scenario about the first changed line, expected to pass.
func Answer(call Call) Response { return Fill(call, nil) }

// Warn is [Answer] with a predicted failure that survives refutation.
func Warn(call Call) Response {
	return Fill(call, Values{"on_change": "fail", "verdict": "stands", "why": "The change drops the write."})
}

// Lighter answers that the change needs no plan, whether or not it was offered that choice. Where it
// was not, it adds the scenario that it is asked for.
func Lighter(call Call) Response {
	values := Values{"lighter": "Only a message changes. A unit test of its text is enough."}
	if strings.Contains(call.Prompt, "a plan for a harmless change") {
		values["scenarios"], values["claims"] = 0, 0
	}
	return Fill(call, values)
}

// Fill is [Answer] with some fields set by the test. It follows the schema that the request holds.
func Fill(call Call, values Values) Response {
	var root node
	schema := string(call.Schema)
	if at := strings.LastIndex(call.Prompt, llm.SchemaMarker); at >= 0 {
		schema = call.Prompt[at+len(llm.SchemaMarker):]
	}
	if json.NewDecoder(strings.NewReader(schema)).Decode(&root) != nil {
		return Response{Status: http.StatusBadRequest, Text: "the request holds no schema"}
	}
	text, err := json.Marshal(root.fill("", "", []Values{values, defaults(call.Prompt)}))
	if err != nil {
		return Response{Status: http.StatusBadRequest, Text: err.Error()}
	}
	return Response{Text: string(text)}
}

func defaults(prompt string) Values {
	at, quote := firstChangedLine(prompt)
	return Values{
		"at": at, "quote": quote,
		"scenarios": 1, "verdicts": 1, "where": 1, "chain": 1,

		"claims": 1, "id": "durable", "text": "An acknowledged write survives a restart",
		"categories": []string{"durability"}, "inferred": true,

		"topic": "acknowledged writes survive", "blast_radius": "The write path changes, which every client can feel.",
		"name": "acked_writes_survive_restart", "scenarios.claims": []string{"durable"},
		"hypothesis": "A write is acknowledged before it is durable",
		"because":    "The changed line lies between the write and its acknowledgement.",
		"pitfalls":   []string{"crash-recovery"}, "technique": "crash-recovery-and-upgrade", "model": "log",
		"trigger":  "The process dies just after an acknowledgement.",
		"workload": "Four clients write 100 unique values each and record every acknowledgement.",
		"faults":   "Kill the process after an acknowledgement, drop unsynced data, and restart it.",
		"oracle":   "The set of values read after the restart contains every acknowledged value.",
		"adequacy": "Every acknowledged value is unique and is read back, so one lost write shows.",
		"landing":  "The restarted process logs a recovery.",
		"history":  "each value and its acknowledgement", "fault": "power loss", "reduction": "one client, one value",
		"on_change": "pass", "on_base": "pass", "why": "The write still precedes its acknowledgement.", "harm": "loss",

		"prediction": 1, "verdict": "refuted", "reason": "A crash just after the acknowledgement loses the write.",
	}
}

var (
	fileHeading = regexp.MustCompile(`^=== (\S+)`)
	changedLine = regexp.MustCompile(`^(\d+) ([+-]) \s*(\S.{3,}?)\s*$`)
)

// firstChangedLine cites the first added line in a prompt, or failing that a deleted one.
func firstChangedLine(prompt string) (at, quote string) {
	path := ""
	for line := range strings.SplitSeq(prompt, "\n") {
		if match := fileHeading.FindStringSubmatch(line); match != nil {
			path = match[1]
		}
		switch match := changedLine.FindStringSubmatch(line); {
		case match == nil:
		case match[2] == "+":
			return path + ":" + match[1], match[3]
		case at == "":
			at, quote = path+":"+match[1]+"@base", match[3]
		}
	}
	return at, quote
}

// node is a schema, in the subset that package llm writes.
type node struct {
	Type       string
	Enum       []string
	Items      *node
	Properties map[string]node
}

func (n node) fill(parent, name string, layers []Values) any {
	value, given := lookUp(parent, name, layers)
	count, isCount := value.(int)
	switch {
	case n.Type == "array" && (isCount || !given):
		items := make([]any, count)
		for i := range items {
			items[i] = n.Items.fill("", name+"[]", layers)
		}
		return items
	case given:
		return value
	case n.Type == "object":
		object := map[string]any{}
		for key, property := range n.Properties {
			object[key] = property.fill(strings.TrimSuffix(name, "[]"), key, layers)
		}
		return object
	case len(n.Enum) > 0:
		return n.Enum[0]
	default:
		return map[string]any{"string": "", "integer": 0, "boolean": false}[n.Type]
	}
}

func lookUp(parent, name string, layers []Values) (any, bool) {
	for _, key := range []string{parent + "." + name, name} {
		for _, values := range layers {
			if value, ok := values[key]; ok {
				return value, true
			}
		}
	}
	return nil, false
}
