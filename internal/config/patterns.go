package config

import (
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"
)

var (
	// escapes removes the uses of a backslash that are no folder's separator, as in `app/\[id\]`.
	escapes = strings.NewReplacer(`\[`, "", `\]`, "", `\{`, "", `\}`, "", `\,`, "", `\ `, "")
	// withinGlob matches where a comma or a space is a part of one glob.
	withinGlob = regexp.MustCompile(`\\.|\{[^}]*\}|\[[^]]*\]`)
	// separator matches what people put between two patterns. A space counts only between two that look it.
	separator = regexp.MustCompile(`[,;\n]|/ |\* \S*[*/]`)
)

func (d *decoder) globs(into *[]string) setter {
	return d.each(func(n *yaml.Node) {
		written, ok := d.scalar(n)
		if !ok {
			return
		}
		// People write these as in .gitignore and CODEOWNERS: /storage/ or ./storage.
		glob := strings.Trim(strings.TrimPrefix(written, "./"), "/")
		if strings.HasPrefix(glob, "!") {
			d.fail(n, "%q: patterns cannot be negated; list what should match", written)
			return
		}
		if strings.Contains(escapes.Replace(glob), `\`) {
			d.doubt(n, "`%s` has a backslash; separate folders with /, as in %q",
				clip(written), clip(strings.ReplaceAll(written, `\`, "/")))
		}
		if glob == "" || !doublestar.ValidatePattern(glob) {
			d.fail(n, "%q is not a glob such as \"storage/**\"", written)
			return
		}
		d.doubtList(n, glob)
		*into = append(*into, glob)
	})
}

func (d *decoder) dependencies(into *[]string) setter {
	return d.each(func(n *yaml.Node) {
		if name, ok := d.scalar(n); ok {
			d.doubtList(n, name)
			*into = append(*into, name)
		}
	})
}

// doubtList reports several patterns in one item, which as one pattern would match nothing.
func (d *decoder) doubtList(n *yaml.Node, item string) {
	if separator.MatchString(withinGlob.ReplaceAllString(item, "_")) {
		d.doubt(n, "%q looks like several items in one; put each on a line of its own, after a dash", clip(item))
	}
}
