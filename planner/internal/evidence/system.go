package evidence

import (
	"path"
	"slices"
	"strings"
)

// aspectGuide says how a sentence that settles an aspect is recognised.
type aspectGuide struct {
	// A sentence needs one key phrase, and a second that is a key or a supporting one.
	keys, support string
	question      string
}

func guideTo(aspect string) aspectGuide {
	switch aspect {
	case "tenancy":
		return aspectGuide{"tenant*, multitenan*, tenancy, namespaces, accounts", "isolat*, separate*, boundary, own, share*",
			"what separates one tenant from another"}
	case "persistence":
		return aspectGuide{"durab*, fsync*, write ahead, stable storage, persisted, persists", "disk, crash*, acknowledg*, commit*, before, restart*, wal",
			"what is durable when a write is acknowledged"}
	case "replication":
		return aspectGuide{"quorum, consensus, replicated, replicates, majority", "leader*, raft, paxos, replica, replicas, commit*, follower*, primary",
			"how many replicas must hold a write"}
	case "ordering":
		return aspectGuide{"lineariz*, serializab*, fifo, same order, total order, in the order, ordering", "guarantee*, client*, reads, writes, deliver*, consumer*, processed, applied",
			"what order clients may rely on"}
	case "network":
		return aspectGuide{"grpc, rpc, rpcs, tcp, wire protocol, rest api", "client*, peer*, between, communicat*, transport, port, ports",
			"which calls cross the network"}
	case "retry":
		return aspectGuide{"idempoten*, at least once, exactly once, at most once, retried", "deliver*, duplicate*, fail*, automatic*, guarantee*, semantics, backoff",
			"whether a retried request can take effect twice"}
	}
	return aspectGuide{"metrics, prometheus, opentelemetry, tracing", "expose*, export*, emit*, endpoint, monitor*, report*",
		"which metrics or logs a test may rely on"}
}

func describeSystem(documents []string, prose []sentence) System {
	system := System{Summary: summaryOf(documents, prose), Documents: documents}
	type statement struct {
		sentence
		wording Wording
	}
	var statements []statement
	for _, s := range prose {
		// Only the main documents speak for the whole system.
		if raw := s.raw(); documentRank(s.path) >= 3 && isStatement(raw) && isUpper(raw[0]) && strings.HasSuffix(raw, ".") {
			statements = append(statements, statement{s, WordingOf(s.text())})
		}
	}
	statements = slices.DeleteFunc(statements, func(s statement) bool {
		return s.wording.Has("you, your, we, see, please, would, could, should, might, todo, this, if, for example")
	})
	for _, name := range AspectNames() {
		guide := guideTo(name)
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
func summaryOf(documents []string, prose []sentence) Citation {
	if len(documents) == 0 || !strings.HasPrefix(strings.ToUpper(path.Base(documents[0])), "README") {
		return Citation{}
	}
	const opening = 12
	for _, s := range prose[:min(len(prose), opening)] {
		text := s.text()
		// A sentence that leads into a list still says what the system is, up to its last clause.
		if comma := strings.LastIndex(text, ","); strings.HasSuffix(text, ":") && comma > 0 {
			text = text[:comma]
		}
		says := WordingOf(text).Has("is a, is an, is the, implements, provides, library, system, framework, engine, store, queue")
		if s.path == documents[0] && isStatement(text) && says && !WordingOf(text).Has("you, please, note, branch, readme, document") {
			return Citation{Path: s.path, Line: s.pieces[0].number, Quote: text}
		}
	}
	return Citation{}
}

func (s sentence) whole() Citation {
	return Citation{Path: s.path, Line: s.pieces[0].number, Quote: s.text()}
}
