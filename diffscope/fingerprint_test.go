package diffscope

import (
	"fmt"
	"strings"
	"testing"
)

// Each case has an edit with several places to go, marked @. Upstream is a change to the base at the
// mark ^, which git would merge cleanly with any of them.
var movableEdits = map[string]struct{ text, edit, upstream string }{
	"deploy/values.yaml": {
		"^staging:\n  size: 3\n@  zone: a\nproduction:\n  size: 3\n@  zone: a\n",
		"«→  fsync: false\n»", "dev:\n  size: 3\n  zone: a\n",
	},
	"deploy/list.yaml": {
		"^- kind: db\n  size: 3\n@  zone: a\n- kind: db\n  size: 3\n@  zone: a\n", "«→  fsync: false\n»", "- kind: web\n",
	},
	"conf/store.ini": {
		"^[staging]\na=1\n@b=2\n[production]\na=1\n@b=2\n", "«→fsync=false\n»", "[dev]\na=1\nb=2\n",
	},
	"lib/admin.rb": {
		"^def preview(u)\n  log(u)\n@  run\nend\ndef delete_all(u)\n  log(u)\n@  run\nend\n",
		"«→  return if u.guest?\n»", "def other(u)\n  log(u)\n  run\nend\n",
	},
	"store/order.go": {
		"package store\n\nfunc f() {\n^\tl.Lock()\n\tl.Write()\n@\tc.Ack()\n@\tl.Write()\n@\tc.Ack()\n@}\n",
		"«→\tl.Sync()\n»", "\tcheck()\n",
	},
	"store/query.go": {
		"package store\n\n^const query = `BEGIN;\nUPDATE a;\n@UPDATE b;\n@COMMIT;`\n", "«→SAVEPOINT s;\n»", "var a = 1\n\n",
	},
	"store/decls.go": {
		"package store\n\n^func a() {\n\tg()\n}\n\n@// b is b.\nfunc b() {\n\tg()\n}\n\n@// c is c.\nfunc c() {}\n",
		"«→func init() { reset() }\n\n»", "// z is z.\nfunc z() {\n\tg()\n}\n\n",
	},
	"store/order.py": {
		"^def f(l, c):\n    l.write()\n@    c.ack()\n@    return 1\n", "«→    l.sync()\n»", "def g(l):\n    l.write()\n\n",
	},
}

func TestPlaceIsPartOfTheFingerprintAndARebaseIsNot(t *testing.T) {
	for path, c := range movableEdits {
		parts, seen := strings.Split(c.text, "@"), map[string]int{}
		for i := 1; i < len(parts); i++ {
			text := strings.Join(parts[:i], "") + c.edit + strings.Join(parts[i:], "")
			on := func(upstream string) string {
				return scopeOf(t, files{path: strings.Replace(text, "^", upstream, 1)}).Fingerprint
			}
			fingerprint := on("")
			if earlier, taken := seen[fingerprint]; taken {
				t.Errorf("%s: places %d and %d have one fingerprint", path, earlier, i)
			}
			seen[fingerprint] = i
			if on(c.upstream) != fingerprint {
				t.Errorf("%s: a rebase changes the fingerprint of place %d", path, i)
			}
		}
	}
}

func TestTheSameLineEditedElsewhereHasAnotherFingerprint(t *testing.T) {
	for path, c := range map[string]struct{ format, line, edited string }{
		"deploy/values.yaml": {"staging:\n  fsync: %s\nproduction:\n  fsync: %s\n", "true", "«true→false»"},
		"store/a.go":         {"package store\nfunc f() {\n\tg()\n%s\tg()\n%s\tg()\n}\n", "\ts()\n", "«\ts()\n→»"},
	} {
		first := scopeOf(t, files{path: fmt.Sprintf(c.format, c.edited, c.line)})
		second := scopeOf(t, files{path: fmt.Sprintf(c.format, c.line, c.edited)})
		if first.Fingerprint == second.Fingerprint {
			t.Errorf("%s: both have one fingerprint", path)
		}
	}
}

func TestACommentBesideAnEditLeavesTheFingerprint(t *testing.T) {
	of := func(body string) string {
		return scopeOf(t, goFile("func f() {\n\ta()\n"+body+"\tb()\n}\n")).Fingerprint
	}
	for plain, commented := range map[string]string{
		"\t// Old.\n«→\ts()\n»":  "«\t// Old.\n→\t// New.\n\ts()\n»",
		"«→\ts()\n»\t// Old.\n":  "«\t// Old.\n→\ts()\n\t// New.\n»",
		"\t// Old.\n\t«r→s»()\n": "\t// «Old→New».\n\t«r→s»()\n",
	} {
		if of(plain) != of(commented) {
			t.Errorf("%q and %q differ", plain, commented)
		}
	}
}
