package rig

import (
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/plan"
)

// Plan is a copy of the bot's plan for a pull request. The zero value means that there is none.
type Plan struct{ Path, Text string }

// PlanAt finds a pull request's plan at a branch or commit, by the number that ends its name.
func PlanAt(repo *fakegithub.Repo, rev string, number int) Plan {
	for _, path := range repo.Paths(rev, plan.Dir) {
		if strings.HasSuffix(path, fmt.Sprintf("-%d.md", number)) {
			text, _ := repo.File(rev, path)
			return Plan{Path: path, Text: text}
		}
	}
	return Plan{}
}

// Summaries returns the bot's comments on a pull request that are not answers to commands.
func Summaries(pull *fakegithub.Pull) []fakegithub.Comment {
	return slices.DeleteFunc(pull.BotComments(), IsAnswer)
}

// IsAnswer reports whether a comment is the bot's answer to a command.
func IsAnswer(c fakegithub.Comment) bool {
	return c.Author == fakegithub.Bot && strings.HasPrefix(c.Body, "<!-- testplan:answer ")
}
