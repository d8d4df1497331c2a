package llm

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxCandidates bounds the search for the object in a reply that is mostly something else.
const maxCandidates = 20

// extract finds the JSON object that fits the schema in a reply, which may wrap it in a fence, in
// prose or after a block of thoughts.
func (s *schema) extract(reply string) ([]byte, error) {
	if strings.HasPrefix(strings.TrimSpace(reply), "<think>") {
		_, reply, _ = strings.Cut(reply, "</think>")
	}
	// The complaint is about the candidate that got furthest, which is the one the model meant.
	complaint, furthest := errors.New("it holds no JSON object"), 0
	for range maxCandidates {
		start := strings.IndexByte(reply, '{')
		if start < 0 {
			break
		}
		reply = reply[start:]
		object, length, err := leadingValue(reply)
		if err != nil {
			if mended, _, stillBroken := leadingValue(mend(reply)); stillBroken == nil && s.validate(mended) == nil {
				return mended, nil
			}
		}
		if err == nil {
			err = s.validate(object)
			if err == nil {
				return object, nil
			}
		}
		if length > furthest {
			complaint, furthest = err, length
		}
		reply = reply[max(length, 1):]
	}
	return nil, complaint
}

// leadingValue returns the JSON value that text starts with, and how many bytes were read as JSON.
func leadingValue(text string) (json.RawMessage, int, error) {
	var value json.RawMessage
	err := json.NewDecoder(strings.NewReader(text)).Decode(&value)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		read := min(max(int(syntax.Offset)-1, 0), len(text))
		return nil, read, fmt.Errorf("its JSON is broken after %q: %w", text[max(read-40, 0):read], err)
	}
	if err != nil {
		return nil, len(text), errors.New("its JSON ends too soon")
	}
	return value, len(value), nil
}

// mend corrects the slips that have only one reading, and are not worth a call: a raw line break,
// tab or stray backslash in a string, and a comma before a closing bracket.
func mend(text string) string {
	var out strings.Builder
	inString := false
	for i := 0; i < len(text); i++ {
		switch c, rest := text[i], text[i+1:]; {
		case c == '"':
			inString = !inString
			out.WriteByte(c)
		case inString && c == '\\' && startsWithAny(rest, `"\/bfnrtu`):
			out.WriteString(text[i : i+2])
			i++
		case inString && (c == '\\' || c < ' '):
			fmt.Fprintf(&out, `\u%04x`, c)
		case !inString && c == ',' && startsWithAny(strings.TrimLeft(rest, " \t\r\n"), "}]"):
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}

func startsWithAny(text, characters string) bool {
	return text != "" && strings.IndexByte(characters, text[0]) >= 0
}

// summarize turns the validator's tree of errors into a short list. It is sorted, because it goes
// into a prompt and the validator walks maps.
func summarize(err error) error {
	const most = 8
	lines := strings.Split(err.Error(), "\n")[1:]
	for i, line := range lines {
		lines[i] = strings.TrimLeft(line, " -")
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasSuffix(line, "validation failed") })
	slices.Sort(lines)
	return fmt.Errorf("it does not fit the schema: %s", strings.Join(lines[:min(len(lines), most)], "; "))
}
