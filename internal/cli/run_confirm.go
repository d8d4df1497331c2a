package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/proof/local"
	"github.com/testplan/testplan/internal/proof/tool"
)

var errDeclined = errors.New("nothing was run without your yes; give --yes to run without asking")

// confirm shows a request that holds a command or a file which the user has not seen, and waits for a yes.
func (s *runSession) confirm(ctx context.Context, request proof.Request) error {
	commands, files := s.commandsOf(request), slices.Concat(request.Files, request.Fix)
	items := slices.Clone(files)
	for _, command := range commands {
		items = append(items, proof.File{Content: command})
	}
	if len(commands) == 0 || !slices.ContainsFunc(items, func(item proof.File) bool { return !s.agreed[item] }) {
		return nil
	}
	s.progress.clear()
	s.describe(request, commands)
	for answer := ""; !s.flags.yes && answer != "y" && answer != "yes"; {
		fmt.Fprint(s.stderr, "Run this? [y]es, [N]o, [v]iew the scripts and files: ")
		answer = s.readAnswer(ctx)
		switch answer {
		case "y", "yes":
		case "v", "view":
			s.view(request, files)
		default:
			fmt.Fprintln(s.stderr)
			return errDeclined
		}
	}
	for _, item := range items {
		s.agreed[item] = true
	}
	return nil
}

// recipes leaves out the tests that have none. Their results will say why.
func (s *runSession) recipes(request proof.Request) []tool.Recipe {
	var recipes []tool.Recipe
	for _, test := range request.Tests {
		if recipe, err := local.Recipe(s.change.Pair, test, request, s.settings); err == nil {
			recipes = append(recipes, recipe)
		}
	}
	return recipes
}

func (s *runSession) commandsOf(request proof.Request) []string {
	var commands []string
	for _, recipe := range s.recipes(request) {
		commands = append(commands, recipe.Command)
	}
	return commands
}

func (s *runSession) describe(request proof.Request, commands []string) {
	list := func(label string, items ...string) {
		for _, item := range items {
			fmt.Fprintln(s.stderr, indented(label+item, "  "))
		}
	}
	commits := map[proof.Side]string{
		proof.Head: fmt.Sprintf("the change as committed (%.7s)", s.change.Range.Head),
		proof.Base: fmt.Sprintf("its base (%.7s)", s.change.Range.Base),
	}
	var sides []string
	for _, side := range request.Sides() {
		sides = append(sides, commits[side])
	}
	times := english.Plural(request.Times, "time", "")
	fmt.Fprintf(s.stderr, "To run %s on %s:\n", times, strings.Join(sides, " and on "))
	list("", commands...)
	list("with the file ", slices.Sorted(maps.Keys(request.Overlay(proof.Head)))...)
	list("after the set-up ", s.settings.Setup...)
	for _, service := range s.settings.Services {
		list("beside the service ", service.Start)
	}
	switch {
	case s.flags.noSandbox:
		fmt.Fprintln(s.stderr, "There is no sandbox: this code can reach your files and the network.")
	case s.settings.Network:
		fmt.Fprintln(s.stderr, "The sandbox hides your files. The config gives the tests the network.")
	default:
		fmt.Fprintln(s.stderr, "The sandbox hides your files. Only fetching dependencies and set-up have the network.")
	}
}

func (s *runSession) view(request proof.Request, files []proof.File) {
	for _, recipe := range s.recipes(request) {
		for _, step := range []tool.Step{tool.Fetch, tool.Setup, tool.Build, tool.Test} {
			if script := recipe.Scripts[step]; script != "" {
				files = append(files, proof.File{Path: fmt.Sprintf("The %s step", step), Content: script})
			}
		}
	}
	for i, file := range files {
		if slices.Index(files, file) == i {
			fmt.Fprintf(s.stderr, "\n%s:\n%s\n", printable(file.Path), indented(file.Content, "    "))
		}
	}
}

// readAnswer gives up on an interrupt, which a read from a terminal does not.
func (s *runSession) readAnswer(ctx context.Context) string {
	answer := make(chan string, 1)
	go func() {
		line, _ := s.answers.ReadString('\n') // no answer is a no
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case line := <-answer:
		return line
	case <-ctx.Done():
		return ""
	}
}
