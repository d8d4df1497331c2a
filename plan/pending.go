package plan

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/testplan/testplan/internal/markdown"
)

type state struct{ origin Origin }

func readState([]markdown.Node) state     { return state{} }
func withState(b []byte, _ Origin) []byte { return b }
func (p *Plan) Edited() bool              { return false }
func (p *Plan) Digest() string            { return hash(string(p.file.source)) }

type Collision struct {
	Block string
	Line  int
}

func Merge(previous []byte, draft *Plan) ([]byte, []Collision, error) { return Render(draft), nil, nil }
func canonical(text string) string                                    { return text }
func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
