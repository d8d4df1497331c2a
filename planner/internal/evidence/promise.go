package evidence

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/take"
)

var (
	// A firm sentence commits the system to something; a soft one describes what it does.
	firmWords = words.Phrases(`guarantee*, never, always, ensures, exactly once, at most, at least once, atomically,
		is safe, are safe, must not, will not, won t, cannot, can only, will only, only after,
		only once, only if, only when, only one, survive*, prevents, is durable, are durable,
		invariant`)
	softWords = words.Phrases(`must, will, until, ensure, blocks, waits, does not, is not allowed, so that, eventually,
		in order`)

	// These mark advice to the reader, a duty of the caller, a doubt or a note to self.
	notPromiseWords = words.Phrases(`you, your, please, todo, fixme, xxx, hack, nolint, maybe, probably, might, perhaps,
		hopefully, be held, lock held, lock is held, must hold, be called, be locked,
		caller must, callers must, caller should, be set, be specified, be provided,
		be installed, make sure, should never happen, not guarantee*, no guarantee*,
		t guarantee*, not always, licen*, copyright, deprecated, for example, for now,
		for testing, in tests, let s, i, pull request*, contribut*`)
)

var authorWords = words.Phrases(`we, our, us`)

// promises keeps the sentences that commit the system to a behaviour of a known category.
func promises(sentences []sentence, origin Origin) []candidate {
	var found []candidate
	for _, s := range sentences {
		raw := s.raw()
		if !isStatement(raw) {
			continue
		}
		wording := words.TextOf(raw)
		firm := wording.Has(firmWords)
		if !firm && !wording.Has(softWords) || wording.Has(notPromiseWords) {
			continue
		}
		categories := categoriesOf(wording)
		if len(categories) == 0 {
			continue
		}
		claim := Claim{Text: s.text(), Categories: categories, Source: s.citation(), Origin: origin}
		// "We" and "this" are how code explains itself to its next reader, not to its users.
		aside := wording.Has(authorWords) ||
			startsWithAny(raw, "This ", "It ", "Otherwise", "That ", "These ", "So ", "But ")
		found = append(found, candidate{Claim: claim, firm: firm && !aside, aside: aside, blockEnd: s.blockEnd})
	}
	return found
}

// isStatement tells a sentence that can stand alone from a fragment, a question or code.
func isStatement(text string) bool {
	const shortest, longest = 30, 240
	return len(text) >= shortest && len(text) <= longest && strings.Count(text, " ") >= 5 &&
		!strings.ContainsAny(text[len(text)-1:], "?:;,{") &&
		!strings.Contains(text, ":=") && strings.Count(text, "=") < 3
}

func startsWithAny(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// categoryWords holds the phrases that put a sentence in each category.
var categoryWords = map[string]words.List{
	catalog.Safety: words.Phrases(`
		lineariz*, linearis*, consisten*, inconsisten*, stale, diverge*, corrupt*, overwrit*,
		thread safe, race, races, concurrently, safe, safely, unique, exclusive*, one leader,
		committed, same state, lease, leases, locks, truncate*`),
	catalog.Liveness: words.Phrases(`
		eventually, progress, deadlock*, hang, hangs, stuck, block, blocks, blocked, blocking,
		timeout*, time out, times out, available, availability, wait, waits, retry, retries,
		retried, reconnect*, shutdown, shut down, cancel*, stall*`),
	catalog.Durability: words.Phrases(`
		durab*, fsync*, synced, persist*, crash*, restart*, data loss, lost, lose, survive*,
		stable storage, to disk, on disk, flushed, recover*, acknowledged`),
	catalog.Performance: words.Phrases(`latency, throughput, p99, per second`),
	catalog.Operational: words.Phrases(`
		upgrad*, downgrad*, rolling, backward*, compatib*, migration*, leak, leaks, leaked,
		released, freed, by default`),
	catalog.Idempotency: words.Phrases(`
		idempoten*, exactly once, at most once, at least once, duplicate*, dedup*, twice,
		more than once`),
	catalog.Isolation: words.Phrases(`
		serializable, snapshot isolation, transaction*, uncommitted, atomically, all or nothing`),
	catalog.Ordering: words.Phrases(`
		same order, in the order, out of order, ordered, ordering, fifo, monotonic*, reorder*,
		gap, gaps, sequential*`),
	catalog.Membership: words.Phrases(`
		membership, quorum, voter*, nonvoter*, learner*, election*, elected, failover,
		switchover, majority, vote, votes`),
	catalog.Boundary: words.Phrases(`
		tenant*, another account, other account*, across accounts, namespace*, permission*,
		authoriz*, unauthoriz*, acl, acls`),
	catalog.Fairness: words.Phrases(`fair, fairly, fairness, starv*, noisy neighbo*`),
}

// categoriesOf returns the two categories that fit best.
func categoriesOf(wording words.Text) []string {
	counts := map[string]int{}
	var fitting []string
	for _, category := range catalog.ClaimCategories() {
		counts[category] = wording.Count(categoryWords[category])
		if counts[category] > 0 {
			fitting = append(fitting, category)
		}
	}
	slices.SortStableFunc(fitting, func(a, b string) int { return counts[b] - counts[a] })
	return take.First(fitting, 2)
}
