package config

import (
	"regexp"

	"go.yaml.in/yaml/v3"

	"github.com/testplan/testplan/internal/proof"
)

func (d *decoder) runFields(s *proof.Settings) fields {
	return fields{
		"setup":    d.texts(&s.Setup),
		"env":      func(n *yaml.Node) { s.Env = d.variables(n) },
		"network":  d.boolean(&s.Network),
		"services": d.each(func(n *yaml.Node) { s.Services = append(s.Services, d.service(n)) }),
		"commands": d.each(func(n *yaml.Node) { s.Commands = append(s.Commands, d.command(n)) }),
	}
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (d *decoder) variables(n *yaml.Node) map[string]string {
	values, known := map[string]string{}, fields{}
	for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		name := n.Content[i].Value
		known[name] = func(value *yaml.Node) {
			switch {
			case !variableName.MatchString(name):
				d.fail(value, "%q is not the name of a variable", clip(name))
			case value.Kind != yaml.ScalarNode || isNull(value):
				d.fail(value, `%s needs a single value; write "" for an empty one`, clip(name))
			default:
				values[name] = value.Value
			}
		}
	}
	d.mapping(n, known)
	return values
}

func (d *decoder) serviceFields(s *proof.Service) fields {
	return fields{"start": d.text(&s.Start), "ready": d.text(&s.Ready)}
}

func (d *decoder) service(n *yaml.Node) proof.Service {
	var s proof.Service
	if d.mapping(n, d.serviceFields(&s)) && s.Start == "" {
		d.fail(n, `a service needs "start"`)
	}
	return s
}

// reportPattern is what a shell can expand without doing anything else.
var reportPattern = regexp.MustCompile(`^[\w./*?+-]*\.xml$`)

func (d *decoder) commandFields(c *proof.Command) fields {
	return fields{
		"paths": d.globs(&c.Paths),
		"build": d.text(&c.Build),
		"test":  d.text(&c.Test),
		"report": func(n *yaml.Node) {
			d.filePath(&c.Report)(n)
			if c.Report != "" && !reportPattern.MatchString(c.Report) {
				d.fail(n, "%q is not a pattern of XML files, such as build/reports/*.xml", clip(c.Report))
				c.Report = ""
			}
		},
	}
}

func (d *decoder) command(n *yaml.Node) proof.Command {
	var c proof.Command
	if d.mapping(n, d.commandFields(&c)) && c.Test == "" {
		d.fail(n, `a command needs "test"`)
	}
	return c
}
