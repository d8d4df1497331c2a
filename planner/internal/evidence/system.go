package evidence

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
)

// aspectGuide says how a sentence that settles an aspect is recognised.
type aspectGuide struct {
	// A sentence needs one key phrase, and a second that is a key or a supporting one.
	keys, support words.List
	question      string
}

var aspectGuides = map[string]aspectGuide{
	"tenancy": {
		keys:     words.Phrases("tenant*, multitenan*, tenancy, namespaces, accounts"),
		support:  words.Phrases("isolat*, separate*, boundary, own, share*"),
		question: "what separates one tenant from another",
	},
	"persistence": {
		keys:     words.Phrases("durab*, fsync*, write ahead, stable storage, persisted, persists"),
		support:  words.Phrases("disk, crash*, acknowledg*, commit*, before, restart*, wal"),
		question: "what is durable when a write is acknowledged",
	},
	"replication": {
		keys:     words.Phrases("quorum, consensus, replicated, replicates, majority"),
		support:  words.Phrases("leader*, raft, paxos, replica, replicas, commit*, follower*, primary"),
		question: "how many replicas must hold a write",
	},
	"ordering": {
		keys:     words.Phrases("lineariz*, serializab*, fifo, same order, total order, in the order, ordering"),
		support:  words.Phrases("guarantee*, client*, reads, writes, deliver*, consumer*, processed, applied"),
		question: "what order clients may rely on",
	},
	"network": {
		keys:     words.Phrases("grpc, rpc, rpcs, tcp, wire protocol, rest api"),
		support:  words.Phrases("client*, peer*, between, communicat*, transport, port, ports"),
		question: "which calls cross the network",
	},
	"retry": {
		keys:     words.Phrases("idempoten*, at least once, exactly once, at most once, retried"),
		support:  words.Phrases("deliver*, duplicate*, fail*, automatic*, guarantee*, semantics, backoff"),
		question: "whether a retried request can take effect twice",
	},
	"observability": {
		keys:     words.Phrases("metrics, prometheus, opentelemetry, tracing"),
		support:  words.Phrases("expose*, export*, emit*, endpoint, monitor*, report*"),
		question: "which metrics or logs a test may rely on",
	},
}

var (
	// A sentence with one of these advises or supposes, and so settles nothing.
	hedgingWords = words.Phrases(`you, your, we, see, please, would, could, should, might, todo, this, if, for example`)
	// A README introduces its system with one of the first, and speaks of itself with one of the second.
	definingWords = words.Phrases(`is a, is an, is the, implements, provides, library, system, framework, engine, store,
		queue`)
	readmeWords = words.Phrases(`you, please, note, branch, readme, document`)
)

func describeSystem(documents []string, prose []sentence) System {
	system := System{Summary: summaryOf(documents, prose), Documents: documents}
	type statement struct {
		sentence
		wording words.Text
	}
	var statements []statement
	for _, s := range prose {
		// Only the main documents speak for the whole system.
		raw := s.raw()
		isWhole := isStatement(raw) && unicode.IsUpper(rune(raw[0])) && strings.HasSuffix(raw, ".")
		if isWhole && documentRank(s.path) >= rankDesign {
			statements = append(statements, statement{s, words.TextOf(s.text())})
		}
	}
	statements = slices.DeleteFunc(statements, func(s statement) bool {
		return s.wording.Has(hedgingWords)
	})
	for _, name := range AspectNames() {
		guide := aspectGuides[name]
		aspect, best := Aspect{Name: name, Question: guide.question}, 1
		for _, s := range statements {
			if keys := s.wording.Count(guide.keys); keys > 0 {
				if score := min(3, keys+s.wording.Count(guide.support)); score > best {
					aspect.Source, best = s.whole(), score
				}
			}
		}
		system.Aspects = append(system.Aspects, aspect)
	}
	return system
}

// summaryOf finds the sentence near the top of the README that says what the system is.
func summaryOf(documents []string, prose []sentence) plan.Citation {
	if len(documents) == 0 || !strings.HasPrefix(strings.ToUpper(path.Base(documents[0])), "README") {
		return plan.Citation{}
	}
	const opening = 12
	for _, s := range take.First(prose, opening) {
		text := s.text()
		// A sentence that leads into a list still says what the system is, up to its last clause.
		if comma := strings.LastIndex(text, ","); strings.HasSuffix(text, ":") && comma > 0 {
			text = text[:comma]
		}
		says := words.TextOf(text).Has(definingWords)
		if s.path == documents[0] && isStatement(text) && says && !words.TextOf(text).Has(readmeWords) {
			return plan.Citation{Path: s.path, Line: s.pieces[0].number, Quote: text}
		}
	}
	return plan.Citation{}
}

func (s sentence) whole() plan.Citation {
	return plan.Citation{Path: s.path, Line: s.pieces[0].number, Quote: s.text()}
}
