package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"

	"github.com/testplan/testplan/internal/cli/display"
)

func printJSON[T any](w io.Writer, value T) error { return display.JSON(w, value) }

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func printable(text string) string { return display.Line(text) }

// palette colours text on a terminal, unless NO_COLOR is set.
type palette struct{ enabled bool }

func paletteFor(w io.Writer) palette {
	return palette{enabled: isTerminal(w) && os.Getenv("NO_COLOR") == ""}
}

func (p palette) bold(text string) string   { return p.paint("1", text) }
func (p palette) dim(text string) string    { return p.paint("2", text) }
func (p palette) red(text string) string    { return p.paint("31", text) }
func (p palette) green(text string) string  { return p.paint("32", text) }
func (p palette) yellow(text string) string { return p.paint("33", text) }

func (p palette) paint(code, text string) string {
	if !p.enabled {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// progress is one line on a terminal that long work rewrites. Anywhere else it is silent.
type progress struct {
	mu       sync.Mutex
	terminal io.Writer
}

func newProgress(w io.Writer) *progress {
	if !isTerminal(w) {
		w = io.Discard
	}
	return &progress{terminal: w}
}

// show names the present step, with a bar where total is known.
func (p *progress) show(step string, done, total int) {
	const barWidth, stepWidth = 20, 45
	line := fmt.Sprintf("%.*s", stepWidth, printable(step))
	if total > 0 {
		filled := barWidth * min(done, total) / total
		bar := strings.Repeat("#", filled) + strings.Repeat("-", barWidth-filled)
		line = fmt.Sprintf("[%s] %d/%d %s", bar, done, total, line)
	}
	p.write(line)
}

func (p *progress) clear() { p.write("") }

func (p *progress) write(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	fmt.Fprint(p.terminal, "\r\x1b[K", line)
}
