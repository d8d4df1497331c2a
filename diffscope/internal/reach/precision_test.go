package reach

import (
	"encoding/json"
	"flag"
	"go/types"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/testkit/gittest"
)

var (
	repoFlag   = flag.String("repo", "", "a Go repository in which to measure the precision of related code")
	scopesFlag = flag.String("scopes", "", "a glob of files that `testplan scope --json` wrote for changes to it")
)

// savedScope is the part of a scope's JSON that is judged. It is read from a file so that any version can be measured.
type savedScope struct {
	Base, Head       string
	Symbols, Related []struct{ Name, Owner, Path, Why string }
}

// TestPrecision prints, for each saved scope, how many of the first ten reasons go/types confirms.
func TestPrecision(t *testing.T) {
	names, _ := filepath.Glob(*scopesFlag)
	if *repoFlag == "" || len(names) == 0 {
		t.Skip("needs -repo and -scopes")
	}
	byChange := map[string]map[string]savedScope{}
	for _, name := range names {
		var scope savedScope
		data, err := os.ReadFile(name)
		if err == nil {
			err = json.Unmarshal(data, &scope)
		}
		if err != nil {
			t.Fatal(err)
		}
		if byChange[scope.Base+scope.Head] == nil {
			byChange[scope.Base+scope.Head] = map[string]savedScope{}
		}
		byChange[scope.Base+scope.Head][name] = scope
	}
	for _, scopes := range byChange {
		j := newJudge(t, *repoFlag, slices.Collect(maps.Values(scopes)))
		for name, scope := range scopes {
			confirmed, judged := 0, 0
			for _, related := range scope.Related[:min(len(scope.Related), 10)] {
				if path.Ext(related.Path) != ".go" {
					continue
				}
				judged++
				if j.holds(j.head.declared[keyOf(related.Path, related.Owner, related.Name)], related.Why) {
					confirmed++
				} else {
					t.Logf("%s: not confirmed: %s %s.%s %s", name, related.Path, related.Owner, related.Name, related.Why)
				}
			}
			t.Logf("%s: %d of %d", name, confirmed, judged)
		}
	}
}

// judge checks reasons against both sides of a change.
type judge struct {
	base, head *checked
	// changed lists the keys of the changed symbols by name.
	changed map[string][]string
}

func newJudge(t *testing.T, repo string, scopes []savedScope) *judge {
	j := &judge{changed: map[string][]string{}}
	var changed, related []string
	for _, scope := range scopes {
		for _, s := range scope.Symbols {
			j.changed[s.Name] = append(j.changed[s.Name], keyOf(s.Path, s.Owner, s.Name))
			changed = append(changed, path.Dir(s.Path))
		}
		for _, r := range scope.Related {
			related = append(related, path.Dir(r.Path))
		}
	}
	j.base = typeCheck(t, repo, scopes[0].Base, changed)
	j.head = typeCheck(t, repo, scopes[0].Head, slices.Concat(changed, related))
	return j
}

var (
	sharesReason = regexp.MustCompile(
		`^(?:calls|uses|writes|may call) (\w+)(?: through \w+)?, (?:as|which|and) (\w+) (?:does|uses|calls it)$`)
	siblingReason = regexp.MustCompile(`^is another implementation of (?:\w+\.)?(\w+)$`)
	callerReason  = regexp.MustCompile(`^(?:calls|uses|may call, through \w+,) (\w+)(?:, which (.*))?$`)
	calleeReason  = regexp.MustCompile(`^(?:is called|is used|may be called through \w+) by (\w+)(?:, which (.*))?$`)
)

// holds reports whether every step of a reason is true of a function.
func (j *judge) holds(function types.Object, why string) bool {
	if function == nil {
		return false
	}
	own := j.head.keys[function.Pos()]
	if m := sharesReason.FindStringSubmatch(why); m != nil {
		return slices.ContainsFunc(j.changed[m[2]], func(changed string) bool { return j.share(own, changed, m[1]) })
	}
	if m := siblingReason.FindStringSubmatch(why); m != nil {
		return slices.ContainsFunc(j.changed[m[1]], func(changed string) bool { return j.head.areSiblings(own, changed) })
	}
	if m := callerReason.FindStringSubmatch(why); m != nil {
		return slices.ContainsFunc(j.named(m[1], m[2]), func(callee string) bool { return j.head.reaches(own, callee) })
	}
	if m := calleeReason.FindStringSubmatch(why); m != nil {
		return slices.ContainsFunc(j.named(m[1], m[2]), func(caller string) bool {
			return j.head.reaches(caller, own) || m[2] == "" && j.base.reaches(caller, own)
		})
	}
	return false
}

// named lists the changed symbols of a name, or else the functions of that name of which a reason holds.
func (j *judge) named(name, why string) []string {
	if why == "" {
		return j.changed[name]
	}
	var keys []string
	for key, object := range j.head.declared {
		if object.Name() == name && j.holds(object, why) {
			keys = append(keys, key)
		}
	}
	return keys
}

// share reports whether a function uses a declaration of some name that a changed one uses, on either side.
func (j *judge) share(function, changed, name string) bool {
	for key := range j.head.declared {
		if strings.HasSuffix(key, "."+name) && j.head.reaches(function, key) &&
			(j.head.reaches(changed, key) || j.base.reaches(changed, key)) {
			return true
		}
	}
	return false
}

func TestTheJudgeRefusesASharedName(t *testing.T) {
	repo := gittest.New(t)
	commit := repo.Commit("Start", gittest.Files{"go.mod": "module a\n", "a.go": `package a
type Adder interface{ Add() }
type Set struct{ size int }
type Bag struct{ size int }
func (s *Set) Add() { s.size++ }
func (b *Bag) Add(n int) { b.size++ }
func direct(s *Set) { s.Add(); s.size-- }
func indirect(a Adder) { a.Add() }
func stranger(b *Bag) { b.Add(b.size) }
func outer() { direct(nil); stranger(nil) }
`})
	scope := savedScope{Base: commit, Head: commit}
	scope.Symbols = []struct{ Name, Owner, Path, Why string }{{Name: "Add", Owner: "Set", Path: "a.go"}}
	j := newJudge(t, repo.Dir, []savedScope{scope})
	for claim, want := range map[string]bool{
		"direct calls Add": true, "indirect may call, through Adder, Add": true, "stranger calls Add": false,
		"direct uses size, as Add does": true, "stranger uses size, as Add does": false,
		"outer calls direct, which calls Add": true, "outer calls stranger, which calls Add": false,
		"direct is called by Add": false,
	} {
		name, why, _ := strings.Cut(claim, " ")
		if got := j.holds(j.head.declared[keyOf("a.go", "", name)], why); got != want {
			t.Errorf("%s: got %v", claim, got)
		}
	}
}
