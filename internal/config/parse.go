package config

import (
	"fmt"
	"io/fs"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/testplan/testplan/checks"
	"github.com/testplan/testplan/internal/planning/ruleid"
)

const (
	formatVersion = 1
	maxBytes      = 256 << 10
)

// Parse reads a config. With an *Error, which lists every mistake, it still returns the
// settings that it could read over the defaults.
func Parse(content []byte) (Config, error) {
	c := Default()
	if len(content) > maxBytes {
		return c, errTooLarge()
	}
	root, err := parseYAML(content)
	if err != nil {
		return c, err
	}
	var d decoder
	d.mapping(root, d.topLevel(&c))
	return c, d.err()
}

func errTooLarge() error {
	return invalid(1, fmt.Sprintf("the file is over %d KB", maxBytes>>10))
}

func (d *decoder) topLevel(c *Config) fields {
	return fields{
		"version":               d.version,
		"gate":                  oneOf(d, &c.Gate, levels()...),
		"overrides":             d.each(func(n *yaml.Node) { c.Overrides = append(c.Overrides, d.override(n)) }),
		"commit":                oneOf(d, &c.Commit, CommitAuto, CommitOnCommand, CommitNever),
		"prove":                 oneOf(d, &c.Prove, ProveOnCommand, ProveAuto),
		"draft_forks":           d.boolean(&c.DraftForks),
		"ignore":                d.globs(&c.Ignore),
		"critical_dependencies": d.dependencies(&c.CriticalDependencies),
		"claims_file":           d.filePath(&c.ClaimsFile),
		"rules":                 func(n *yaml.Node) { c.Rules = d.ruleLevels(n) },
		"pitfalls":              d.each(func(n *yaml.Node) { c.Catalog = d.pitfall(n, c.Catalog) }),
		"limits":                func(n *yaml.Node) { d.mapping(n, d.limitFields(&c.Limits)) },
		"run":                   func(n *yaml.Node) { d.mapping(n, d.runFields(&c.Run)) },
	}
}

func (d *decoder) version(n *yaml.Node) {
	version := formatVersion
	d.positive(&version)(n)
	if version > formatVersion {
		d.fail(n, "version %d is newer than this testplan, which reads version %d; upgrade testplan",
			version, formatVersion)
	}
}

func (d *decoder) overrideFields(o *Override) fields {
	return fields{
		"gate":     oneOf(d, &o.Gate, levels()...),
		"paths":    d.globs(&o.Paths),
		"branches": d.globs(&o.Branches),
	}
}

func (d *decoder) override(n *yaml.Node) Override {
	var o Override
	if !d.mapping(n, d.overrideFields(&o)) {
		// A half-read override would match more than its author meant, so it must not relax anything.
		return Override{Gate: Plan, Paths: o.Paths, Branches: o.Branches}
	}
	if o.Gate == "" || len(o.Paths)+len(o.Branches) == 0 {
		d.fail(n, `an override needs "gate", and "paths" or "branches"`)
		o.Gate = Plan
	}
	return o
}

func (d *decoder) limitFields(l *Limits) fields {
	return fields{
		"calls_per_plan":          d.positive(&l.CallsPerPlan),
		"tokens_per_plan":         d.positive(&l.TokensPerPlan),
		"tokens_per_pull_request": d.positive(&l.TokensPerPullRequest),
		"tokens_per_day":          d.positive(&l.TokensPerDay),
	}
}

func (d *decoder) ruleLevels(n *yaml.Node) map[string]string {
	chosen, rules := map[string]string{}, fields{}
	for _, rule := range checks.Rules() {
		rules[rule.ID] = func(n *yaml.Node) {
			var level string
			oneOf(d, &level, "error", "warning", "off")(n)
			switch {
			case level == "":
			case rule.ID == ruleid.UnreadablePlan && level != "error":
				d.fail(n, "%s cannot be lowered, since no other rule runs on such a file", rule.ID)
			default:
				chosen[rule.ID] = level
			}
		}
	}
	d.mapping(n, rules)
	return chosen
}

func (d *decoder) filePath(into *string) setter {
	return func(n *yaml.Node) {
		written, ok := d.scalar(n)
		switch clean := path.Clean(written); {
		case !ok:
		case clean == "." || !fs.ValidPath(clean) || strings.ContainsAny(clean, "\\\x00\n"):
			d.fail(n, "%q is not a path inside the repository, such as docs/claims.md", written)
		default:
			*into = clean
		}
	}
}
