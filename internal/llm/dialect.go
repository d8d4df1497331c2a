package llm

import (
	"errors"
	"log/slog"
	"maps"
	"regexp"
	"strings"

	"github.com/sashabaranov/go-openai"
)

// dialect is the form of request that a server takes, as learned from its objections.
type dialect struct {
	limitField string
	// longestReply is the most tokens that the model will be asked for, or 0 for any number.
	longestReply int
	// noStoreField is set where the server refuses the field that asks it not to keep the prompt.
	noStoreField bool
	// ignoresSchemas is set once a reply has shown that response_format binds nothing on this server.
	ignoresSchemas bool
	// refusedSchemas holds the steps whose schema the server refuses. It may take the others.
	refusedSchemas map[string]bool
}

var (
	aboutSchema = regexp.MustCompile(`(?i)response_format|schema|grammar|structured output`)
	aboutStore  = regexp.MustCompile(`\bstore\b`)
	replySize   = regexp.MustCompile(
		`(?i)max_(?:completion_)?tokens.*?(?:at most |\[1, |\d > |or equal to \W?)(\d{3,})`)
)

// negotiation is the search for a form in which the server takes one request.
type negotiation struct {
	dialect
	step         string
	swappedField bool
	// bare leaves out every optional field. It is a guess, made after an objection that names none,
	// so it holds for this request only.
	bare bool
}

func (n *negotiation) sendsSchema() bool { return !n.bare && !n.refusedSchemas[n.step] }

func (n *negotiation) sendsStore() bool { return !n.bare && !n.noStoreField }

// concede changes the form to meet an objection. It reports false where no other form would help.
func (n *negotiation) concede(err error) bool {
	f := describe(err)
	longest := numberIn(f.message, replySize)
	wrongField := errors.Is(err, openai.ErrReasoningModelMaxTokensDeprecated) ||
		f.malformed() && strings.Contains(f.message, n.limitField)
	switch {
	case f.overflows() || f.filtered() || f.ranOutOfRoom() || f.setting() != "":
		return false
	case f.malformed() && longest > 0 && n.longestReply == 0:
		n.longestReply = longest
	case wrongField && !n.swappedField:
		n.limitField, n.swappedField = otherLimitField(n.limitField), true
	case f.malformed() && n.sendsStore() && aboutStore.MatchString(f.message):
		n.noStoreField = true
	case (f.malformed() || f.status >= 500) && n.sendsSchema() && aboutSchema.MatchString(f.message):
		slog.Warn("the model server refuses this step's response_format, so its schema goes in the prompt alone",
			"step", n.step)
		refused := map[string]bool{n.step: true}
		maps.Copy(refused, n.refusedSchemas)
		n.refusedSchemas = refused
	case f.malformed() && (n.sendsSchema() || n.sendsStore()):
		n.bare = true
	default:
		return false
	}
	return true
}

func otherLimitField(field string) string {
	if field == fieldMaxTokens {
		return fieldMaxCompletionTokens
	}
	return fieldMaxTokens
}
