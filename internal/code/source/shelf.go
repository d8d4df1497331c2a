package source

import (
	"context"
	"math/bits"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/parallel"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/git"
)

// A look-up by name is followed by others that depend on its answer. Reading the code once and
// searching it in memory costs about as much as the first `git grep` would, and the rest are free.
const (
	maxShelfBytes    = 64 << 20
	maxShelvedFile   = 2 << 20
	filesInOneReader = 200
)

type shelfKey struct {
	family syntax.Language
	tests  bool
}

// shelf holds the production or the test code of one family of languages.
type shelf struct {
	files []shelved
	// overflow lists the files that did not fit, which git searches each time.
	overflow []string
	holders  memo[string, []string]
	// skimmed covers the overflow too. It is gathered into declarers when the shelf is full.
	skimmed   []skimmedFile
	declarers map[string][]Declarer
}

type skimmedFile struct {
	path  string
	names []syntax.Declared
}

// Declarer is a file that seems to declare a name. Owner is the method's type, where skimming can tell.
type Declarer struct{ Path, Owner string }

// Declarers lists the production or the test files that seem to declare a name. It parses nothing.
// The caller must not change the list.
func (t *Tree) Declarers(ctx context.Context, lang language.Language, tests bool, name string) []Declarer {
	shelf, err := t.shelf(ctx, shelfKey{lang.Family(), tests})
	if err != nil {
		return nil
	}
	return shelf.declarers[name]
}

func (s *shelf) holding(name string) []string {
	paths, _ := s.holders.get(name, func() (paths []string, _ error) {
		hash := hashWord(name)
		for _, file := range s.files {
			if file.words.mayHave(hash) && syntax.IndexWord(file.text, name) >= 0 {
				paths = append(paths, file.path)
			}
		}
		return paths, nil
	})
	return paths
}

type shelved struct {
	path, text string
	words      wordFilter
}

// Preload reads a language's production or test code ahead of the first look-up.
// It blocks, so run it beside other work.
func (t *Tree) Preload(ctx context.Context, lang language.Language, tests bool) {
	_, _ = t.shelf(ctx, shelfKey{lang.Family(), tests}) // the first look-up reports the error
}

// Mentions maps each name of a query to the files that have it as a whole word, in comments too. It parses nothing.
func (t *Tree) Mentions(ctx context.Context, query Query) (map[string][]string, error) {
	names := slices.Compact(slices.Sorted(slices.Values(query.Names)))
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	holders := make(map[string][]string, len(names))
	if len(names) == 0 {
		return holders, nil
	}
	for _, key := range shelvesFor(query) {
		shelf, err := t.shelf(ctx, key)
		if err != nil {
			return nil, err
		}
		found := make([][]string, len(names))
		parallel.Each(len(names), func(i int) { found[i] = shelf.holding(names[i]) })
		for i, name := range names {
			if len(found[i]) > 0 {
				holders[name] = append(holders[name], found[i]...)
			}
		}
		if err := t.grepWords(ctx, names, shelf.overflow, holders); err != nil {
			return nil, err
		}
	}
	return holders, nil
}

func shelvesFor(query Query) []shelfKey {
	families := []syntax.Language{query.Language.Family()}
	if query.Language == "" {
		families = language.Families()
	}
	var keys []shelfKey
	for _, family := range families {
		keys = append(keys, shelfKey{family, query.Tests})
		if query.Tests && family.Facts().Tests.Inline {
			keys = append(keys, shelfKey{family, false}) // its unit tests lie beside the code
		}
	}
	return keys
}

func (t *Tree) shelf(ctx context.Context, key shelfKey) (*shelf, error) {
	return t.shelves.get(key, func() (*shelf, error) {
		var entries []git.Entry
		for _, entry := range t.entries {
			isOfFamily := entry.Mode.Regular() && language.Of(entry.Path).Family() == key.family
			if isOfFamily && shelvedAs(t.Role(entry.Path), key.tests) {
				entries = append(entries, entry)
			}
		}
		return t.fill(ctx, entries, maxShelfBytes)
	})
}

func shelvedAs(role Role, tests bool) bool {
	if tests {
		return role == RoleTest
	}
	return role == RoleSource || role == RoleGenerated
}

// fill reads entries in a few runs side by side.
// Each run has its own share of the budget, so what fits does not depend on timing.
func (t *Tree) fill(ctx context.Context, entries []git.Entry, budget int) (*shelf, error) {
	const maxRuns = 4
	runs := make([]*shelf, min(maxRuns, 1+len(entries)/filesInOneReader))
	failures := make([]error, len(runs))
	parallel.Each(len(runs), func(i int) {
		share := entries[i*len(entries)/len(runs) : (i+1)*len(entries)/len(runs)]
		runs[i], failures[i] = t.fillRun(ctx, share, budget/len(runs))
	})
	whole := &shelf{declarers: map[string][]Declarer{}}
	for i, run := range runs {
		if failures[i] != nil {
			return nil, failures[i]
		}
		whole.files = append(whole.files, run.files...)
		whole.overflow = append(whole.overflow, run.overflow...)
		for _, file := range run.skimmed {
			for _, declared := range file.names {
				known, next := whole.declarers[declared.Name], Declarer{file.path, declared.Owner}
				if len(known) == 0 || known[len(known)-1] != next {
					whole.declarers[declared.Name] = append(known, next)
				}
			}
		}
	}
	return whole, nil
}

func (t *Tree) fillRun(ctx context.Context, entries []git.Entry, budget int) (*shelf, error) {
	run := &shelf{}
	ids := make([]string, len(entries))
	for i, entry := range entries {
		ids[i] = entry.ID
	}
	err := t.repo.EachBlob(ctx, ids, maxShelvedFile, func(i int, text string, err error) bool {
		if err != nil {
			return true
		}
		path := entries[i].Path
		names := syntax.Skim(path, text)
		run.skimmed = append(run.skimmed, skimmedFile{path, names})
		budget -= len(text)
		if budget < 0 {
			// The names are copied so that they do not keep the text alive.
			for j, declared := range names {
				names[j] = syntax.Declared{Name: strings.Clone(declared.Name), Owner: strings.Clone(declared.Owner)}
			}
			run.overflow = append(run.overflow, path)
			return true
		}
		text, _ = t.texts.get(path, func() (string, error) { return text, nil })
		run.files = append(run.files, shelved{path, text, newWordFilter(text)})
		return true
	})
	return run, err
}

// grepWords adds to holders the files among paths that have each name.
func (t *Tree) grepWords(ctx context.Context, names, paths []string, holders map[string][]string) error {
	if len(paths) == 0 {
		return nil
	}
	seen := map[[2]string]bool{}
	return t.grep(ctx, Search{Patterns: names, Words: true}, []string{"--only-matching"}, func(hit Hit) bool {
		pair := [2]string{hit.Text, hit.Path}
		if _, wanted := slices.BinarySearch(paths, hit.Path); wanted && !seen[pair] {
			seen[pair] = true
			holders[hit.Text] = append(holders[hit.Text], hit.Path)
		}
		return true
	})
}

// wordFilter is a Bloom filter of the identifiers in a text.
type wordFilter []uint64

func newWordFilter(text string) wordFilter {
	filter := make(wordFilter, 1<<bits.Len(uint(len(text)/128)))
	hash := uint64(0)
	for i := range len(text) {
		if syntax.IsWordByte(text[i]) {
			hash = hash*wordHashFactor + uint64(text[i])
		} else if hash != 0 {
			filter.add(hash)
			hash = 0
		}
	}
	filter.add(hash)
	return filter
}

const wordHashFactor = 33

// hashWord hashes the first run of identifier bytes, as newWordFilter would.
func hashWord(word string) uint64 {
	hash := uint64(0)
	word = strings.TrimLeftFunc(word, func(r rune) bool { return r < 0x80 && !syntax.IsWordByte(byte(r)) })
	for i := 0; i < len(word) && syntax.IsWordByte(word[i]); i++ {
		hash = hash*wordHashFactor + uint64(word[i])
	}
	return hash
}

func (f wordFilter) place(hash uint64) (slot int, mask uint64) {
	hash *= 0x9e3779b97f4a7c15
	return int(hash>>32) & (len(f) - 1), 1<<(hash>>58) | 1<<(hash>>52&63)
}

func (f wordFilter) add(hash uint64) {
	slot, mask := f.place(hash)
	f[slot] |= mask
}

func (f wordFilter) mayHave(hash uint64) bool {
	slot, mask := f.place(hash)
	return f[slot]&mask == mask
}
