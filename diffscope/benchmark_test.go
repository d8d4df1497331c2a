package diffscope

import (
	"fmt"
	"strings"
	"testing"
)

// BenchmarkAnalyze shows how the time grows with the diff. Each file has one risky edit among twenty functions.
func BenchmarkAnalyze(b *testing.B) {
	for _, extension := range []string{".go", ".rs"} {
		for _, count := range []int{10, 100, 1000} {
			b.Run(fmt.Sprintf("%s/files=%d", extension[1:], count), func(b *testing.B) {
				edited := files{}
				for i := range count {
					text := method(extension, fmt.Sprint("save", i), fmt.Sprintf("s.put%d(key); «s.file.sync();→»", i))
					for j := range 19 {
						body := fmt.Sprintf("if (n > %d) { s.save%d(key, n); }", j, i)
						next := method(extension, fmt.Sprintf("step%dx%d", i, j), body)
						text += strings.TrimPrefix(next, "package store\n")
					}
					edited[fmt.Sprintf("p%d/f%d%s", i/20, i, extension)] = text
				}
				repo := commitEdits(b, edited)
				b.ReportAllocs()
				for b.Loop() {
					if scope := analyze(b, repo, Request{}); len(scope.Signals) != count {
						b.Fatalf("%d signals", len(scope.Signals))
					}
				}
			})
		}
	}
}

// BenchmarkLongInput shows how the time grows with one function, and with one manifest.
func BenchmarkLongInput(b *testing.B) {
	for _, c := range []struct {
		file, start, line, end string
		lines                  int
	}{
		{"a.go", "package a\nfunc F(s *S) {\n", "s.put%d(«1→2»)\n", "}\n", 10_000},
		{"a.py", "def f(s):\n", "    s.put%d(«1→2»)\n", "", 10_000},
		{"new.go", "package a\nfunc F(s *S) {\n", "«→v%[1]d := load(s, %[1]d)\n»", "}\n", 10_000},
		{"new.py", "def f(s):\n    pass\n", "«→    v%[1]d = load(s, %[1]d)\n»", "", 10_000},
		{"errors.go", "package a\nfunc F(s *S) {\n", "if err := s.Write«A→B»%d(k); err != nil { return err }\n", "}\n", 10_000},
		{"locks.go", "package a\nfunc (s *S) F() {\n", "s.mu.Lock(); s.«m→n»%d = f(s.file.Sync()); s.mu.Unlock()\n", "}\n", 10_000},
		{"same.go", "package a\nfunc g(int) {}\nfunc F() {\n", "«→g(%d)\n»", "}\n", 10_000},
		{"same.py", "def g(n):\n    pass\ndef f():\n    pass\n", "«→    g(%d)\n»", "", 10_000},
		{"requirements.txt", "", "package%d==1.0.«1→2»\n", "", 5_000},
	} {
		for _, count := range []int{c.lines / 10, c.lines} {
			b.Run(fmt.Sprintf("%s/lines=%d", c.file, count), func(b *testing.B) {
				var text strings.Builder
				for i := range count {
					fmt.Fprintf(&text, c.line, i)
				}
				repo := commitEdits(b, files{c.file: c.start + text.String() + c.end})
				for b.Loop() {
					analyze(b, repo, Request{})
				}
			})
		}
	}
}
