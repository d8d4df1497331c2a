package surface

import (
	"cmp"
	"strings"

	"github.com/testplan/testplan/diffscope/internal/codediff"
	"github.com/testplan/testplan/diffscope/internal/rank"
	"github.com/testplan/testplan/diffscope/internal/schema"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
)

var codecs = words.Of("encode decode marshal unmarshal serialize deserialize")

// ofSymbol returns the surface that a changed symbol is itself.
func ofSymbol(s *rank.Symbol) (schema.Change, bool) {
	symbol := s.Symbol()
	c := schema.Change{Name: symbol.FullName(), Line: symbol.Line}
	for _, finding := range s.Findings {
		switch finding.Rule.ID {
		case "encoding-changed":
			c.Kind, c.Effect = kindOf(symbol.FullName(), s.File.Path), finding.Detail
			return c, true
		case "default-changed":
			c.Kind, c.Name, c.Effect = schema.Config, finding.Subject, finding.Detail
			return c, true
		}
	}
	file := cmp.Or(s.File.After, s.File.Before)
	public := symbol.Public && !file.HasPrivateOwner(s.Symbol()) && !strings.Contains("/"+s.File.Path, "/internal/")
	switch entry := source.EntryOf(symbol); {
	case symbol.Name == "":
	case symbol.Kind == syntax.Field && settings.Ends(symbol.Owner) && symbol.Public:
		c.Kind = schema.Config
	case entry == source.EntryRPC:
		c.Kind = schema.RPC
	case entry == source.EntryRoute:
		c.Kind = route
	case entry == source.EntryJob:
		c.Kind = job
	case symbol.Callable() && codecs.Starts(symbol.Name):
		c.Kind = kindOf(symbol.Owner, s.File.Path)
	case public && symbol.Callable() && s.Before != nil:
		c.Kind, c.Effect = api, apiChange(s.Edit)
		// Where nearly everything is public, only a break says much.
		return c, c.Effect != "" || s.File.Language().Facts().Semantics.PrivateByDefault
	}
	return c, c.Kind != ""
}

func apiChange(edit *codediff.Edit) string {
	switch {
	case edit.After == nil:
		return "it is gone"
	case edit.Before.Name != edit.After.Name:
		return "it was called " + codediff.Quote(edit.Before.Name)
	case !codediff.SameParams(edit.Before, edit.After) || !edit.Before.Type.Equal(edit.After.Type):
		return "its signature has changed"
	}
	return ""
}
