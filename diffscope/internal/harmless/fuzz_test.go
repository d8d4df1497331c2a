package harmless

import (
	"testing"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/testkit/gittest"
)

// FuzzReduce checks that any text has a form, and that the form equals itself.
func FuzzReduce(f *testing.F) {
	names := []string{"a.go", "a.py", "a.rs", "A.java", "a.ts", "a.cc"}
	for i, seed := range []string{
		"package a\nimport \"log\"\nfunc (s *S) f(a int) { b := T{a: a}; log.Print(\"x\" + b) }",
		"import a\ndef f(b):\n    '''doc'''\n    c = [d for d in b]\n    logger.info(f'{c}' % a)\n",
		"use a::{b, c};\n#[cfg(test)]\nmod t {}\nfn f(a: u8) { let (b,) = m!((a,)); info!(\"{b}\"); }",
		"import a.B;\nclass A { @Override void f(int a) { for (B b : c) LOG.info(\"a\" + b); } }",
		"import {a} from 'b'\nfunction f([c]) { console.log(`${c}`, ) }",
		"#include <a.h>\n#define F(x) x \\\n y\nint f(int a) { log_info(\"%d\", a); }",
	} {
		f.Add(uint8(i), seed)
	}
	repo := gittest.New(f)
	project, err := source.Open(f.Context(), repo.Open(), repo.Commit("Start", gittest.Files{"a.txt": "a"}))
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { _ = project.Close() })
	parser := project.Parser()
	f.Fuzz(func(t *testing.T, language uint8, text string) {
		name := names[int(language)%len(names)]
		file, tree, err := parser.ParseConcrete(t.Context(), name, text)
		if err != nil {
			return
		}
		form := func() *Form { return Reduce(t.Context(), project, name, file, tree) }
		if proof := Compare(t.Context(), project, form(), form()); proof == nil || proof.Reasons[0] != Formatting {
			t.Errorf("got %+v", proof)
		}
	})
}
