package demo

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/testplan/testplan/planner"
)

//go:embed replies.txtar
var repliesArchive []byte

// recording plays the model's part in the example, in which each step is asked once.
type recording struct{}

func recordedModel() *planner.Model { return planner.NewModel("recorded-replies", 0, recording{}) }

func (recording) Complete(_ context.Context, prompt planner.Prompt) (planner.Completion, error) {
	for _, reply := range txtar.Parse(repliesArchive).Files {
		if reply.Name == prompt.Step {
			return planner.Completion{Text: string(reply.Data)}, nil
		}
	}
	return planner.Completion{}, fmt.Errorf("%w: no reply to %s was recorded", planner.ErrModelRejected, prompt.Step)
}
