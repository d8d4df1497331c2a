package rank

import (
	"cmp"
	"math"
	"slices"

	"github.com/testplan/testplan/diffscope/internal/signal"
	"github.com/testplan/testplan/diffscope/internal/topics"
)

// Signal is a finding with the pitfalls that it points at in its place.
type Signal struct {
	signal.Finding
	Pitfalls []string
	strength float64
}

// share is how much a symbol counts beside the riskiest one, from 1 down towards 0.
func share(symbol, riskiest *Symbol) float64 { return math.Exp(symbol.Risk - riskiest.Risk) }

// Signals orders the findings of sorted symbols, and those in files without symbols, strongest first.
func Signals(symbols []*Symbol, others []signal.Finding) []Signal {
	var signals []Signal
	for _, finding := range others {
		signals = append(signals, Signal{finding, finding.Rule.Pitfalls, float64(finding.Rule.Weight)})
	}
	for _, symbol := range symbols {
		for _, finding := range symbol.Findings {
			strength := float64(finding.Rule.Weight) * (1 + share(symbol, symbols[0])) / 2
			signals = append(signals, Signal{finding, pitfallsOf(finding, symbol.Topics), strength})
		}
	}
	slices.SortStableFunc(signals, func(a, b Signal) int { return cmp.Compare(b.strength, a.strength) })
	return signals
}

// pitfallsOf gives a topical rule the pitfalls that the code's names point at, where those are clear.
func pitfallsOf(finding signal.Finding, about topics.Scores) []string {
	const clearTopic, most = 0.5, 2
	if !finding.Rule.Topical {
		return finding.Rule.Pitfalls
	}
	pitfalls := slices.DeleteFunc(about.Ranked(), func(id string) bool { return about[id] < clearTopic })
	if len(pitfalls) == 0 {
		return finding.Rule.Pitfalls
	}
	return pitfalls[:min(len(pitfalls), most)]
}

// Pitfalls orders the pitfalls that the signals, the surfaces and the subject of the riskiest code point at.
func Pitfalls(symbols []*Symbol, signals []Signal, ofSurfaces []string) []string {
	const most, surfaceWeight = 8, 0.3
	scores := topics.Scores{}
	for i, symbol := range symbols {
		for id, score := range symbol.Topics {
			scores[id] += score * share(symbol, symbols[0]) / float64(i+1)
		}
	}
	// The same pitfall found again adds less each time, so that a large change does not drown its one sharp signal.
	repeats := map[string]float64{}
	for _, s := range signals {
		weight := s.strength / 2
		if s.Rule.Topical {
			weight /= 3
		}
		for place, id := range s.Pitfalls {
			repeats[id]++
			scores[id] += weight / float64(place+1) / (repeats[id] * repeats[id])
		}
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ofSurfaces))) {
		scores[id] += surfaceWeight
	}
	ranked := scores.Ranked()
	return ranked[:min(len(ranked), most)]
}
