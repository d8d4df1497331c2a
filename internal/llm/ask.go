package llm

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/testplan/testplan/internal/secret"
)

// Question asks for a T: a struct of strings, ints, bools, slices and structs, with json tags.
type Question[T any] struct {
	// Step names the question, in letters, digits and underscores.
	Step           string
	System, Prompt string
	Enums          Enums
	// MaxOutputTokens is what the reply's text needs. Room for hidden reasoning is added where the
	// context and the caps have it.
	MaxOutputTokens int
	// Check, if set, rejects what a schema cannot. The model is shown its error.
	Check func(*T) error
}

// Ask returns a validated answer, from the cache if it can. Secrets in the question are masked. A
// reply that is cut off or invalid gets one more try, with the reason.
func Ask[T any](ctx context.Context, s *Session, q Question[T]) (*T, error) {
	shape, err := schemaOf(reflect.TypeFor[T](), q.Enums)
	if err != nil {
		return nil, fmt.Errorf("schema of %s: %w", q.Step, err)
	}
	room := s.replyTokens
	req := Request{
		Step: q.Step, System: secret.Mask(q.System), Prompt: secret.Mask(q.Prompt),
		Schema: shape.text, MaxOutputTokens: min(q.MaxOutputTokens, room),
	}
	key := s.cacheKey(req)
	if kept, found := s.recall(ctx, key); found {
		if answer, _, err := q.accept(shape, string(kept)); err == nil {
			return answer, nil
		}
	}
	for retried := false; ; retried = true {
		reply, err := s.complete(ctx, req, room)
		if err == nil {
			answer, document, flaw := q.accept(shape, reply.Text)
			if flaw == nil {
				s.remember(ctx, key, document)
				return answer, nil
			}
			req.afterMisfit = answer == nil
			req.Prompt += secret.Mask(repairNote(reply.Text, flaw, s.spare(req)))
			err = fmt.Errorf("%w: %s", ErrBadReply, excerpt(flaw.Error()))
		} else if errors.Is(err, ErrTruncated) {
			if !errors.Is(err, errNoRoomToThink) {
				req.Prompt += shorterNote
			}
			room *= 2
			req.MaxOutputTokens += max(min(req.MaxOutputTokens, s.spare(req)), 0)
		} else {
			return nil, err
		}
		if retried {
			return nil, err
		}
	}
}

// SchemaTokens estimates what the schema of a T adds to a request.
func SchemaTokens[T any](enums Enums) int {
	text, _ := describeType(reflect.TypeFor[T](), nil, enums) // Ask reports the error.
	return EstimateTokens(SchemaMarker + text)
}

func (q Question[T]) accept(shape *schema, reply string) (*T, []byte, error) {
	document, err := shape.extract(reply)
	if err != nil {
		return nil, nil, err
	}
	answer := new(T)
	if err := json.Unmarshal(document, answer); err != nil {
		return nil, nil, err
	}
	if q.Check != nil {
		err = q.Check(answer)
	}
	return answer, document, err
}

// SchemaMarker precedes the schema in the prompt of a model that is not given it in another way.
const SchemaMarker = "Reply with one JSON object and nothing else. Its schema:\n"

// PromptWithSchema is the prompt for such a model.
func (r Request) PromptWithSchema() string {
	return r.Prompt + "\n\n" + SchemaMarker + string(r.Schema)
}

const shorterNote = "\n\nYour last reply was cut off at the length limit. Reply again, at half the length."

// repairNote shows the model its rejected reply where there is room, so that it mends the reply
// and need not think again.
func repairNote(reply string, flaw error, spareTokens int) string {
	note := fmt.Sprintf("\n\nYour last reply was rejected: %v. Send the whole object again, corrected.", flaw)
	if quoted := note + " It was:\n" + reply; EstimateTokens(quoted) < spareTokens {
		return quoted
	}
	return note
}

// spare is the part of the context that a request leaves free.
func (s *Session) spare(req Request) int {
	return s.ContextTokens() - req.greatestCost().Tokens()
}

func (s *Session) cacheKey(req Request) string {
	const version = 1
	model := s.model.Name + s.model.effort
	key := fmt.Appendf(nil, "%d %q %q %q %q", version, model, req.Step, req.System, req.PromptWithSchema())
	sum := sha256.Sum256(key)
	return hex.EncodeToString(sum[:])
}

// recall treats a cache that fails as one that is empty: it saves money, and decides nothing.
func (s *Session) recall(ctx context.Context, key string) ([]byte, bool) {
	if s.fresh || s.model.Cache == nil {
		return nil, false
	}
	reply, found, err := s.model.Cache.Get(ctx, key)
	return reply, found && err == nil
}

// remember keeps a reply that was paid for even if the caller has just given up.
func (s *Session) remember(ctx context.Context, key string, reply []byte) {
	if s.model.Cache != nil {
		_ = s.model.Cache.Put(context.WithoutCancel(ctx), key, reply)
	}
}
