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
