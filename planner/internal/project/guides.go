package project

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/planner/internal/inventory"
)

// guide is a pitfall's guide from the catalog, in the inventory's terms.
type guide struct {
	catalog.Guide
	// phrases holds the Names of more than one word, which mean something even within a body.
	phrases words.List
	faults  inventory.Faults
}

func guideTo(pitfall catalog.Pitfall) guide {
	isOneWord := func(name string) bool { return !strings.Contains(name, " ") }
	return guide{
		Guide:   pitfall.Guide,
		phrases: words.New(slices.DeleteFunc(pitfall.Guide.Names.Entries(), isOneWord)...),
		faults:  inventory.FaultsNamed(pitfall.Guide.Faults),
	}
}
