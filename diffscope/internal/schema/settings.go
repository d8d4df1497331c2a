package schema

import (
	"regexp"
	"strings"
)

// setting is one key of a YAML, TOML, INI or plain "key value" file.
type setting struct {
	key, value string
	line       int
}

var (
	settingLine = regexp.MustCompile(`^(\s*(?:- )?)"?([A-Za-z_][\w./-]*)"?(?:\s*[:=]\s*|\s+|$)(.*?)(?:\s+#.*)?\s*$`)
	sectionLine = regexp.MustCompile(`^\[+([^\]]+)\]+`)
	secretKey   = regexp.MustCompile(`(?i)secret|passw|token|credential|(private|api|access)[_.-]?key`)
)

func compareSettings(before, after string) []Change {
	if before == "" || after == "" {
		return nil // a whole file has no earlier defaults to differ from
	}
	c := &changes{kind: Config}
	old, now := parseSettings(before), parseSettings(after)
	oldValues, newValues := settingValues(old), settingValues(now)
	for _, s := range now {
		was, existed := oldValues[s.key]
		switch {
		case !existed:
			c.add(s.key, s.line, Compatible, "new setting, which existing installations lack")
		case was != s.value && secretKey.MatchString(s.key):
			c.add(s.key, s.line, NewDefault, "value changed")
		case was != s.value:
			c.add(s.key, s.line, NewDefault, "was `%s`, now `%s`", was, s.value)
		}
	}
	for _, s := range old {
		if _, stays := newValues[s.key]; !stays {
			c.addAtBase(s.key, s.line, NewDefault, "setting removed, so the built-in default applies")
		}
	}
	return c.list
}

func settingValues(settings []setting) map[string]string {
	values := make(map[string]string, len(settings))
	for _, s := range settings {
		values[s.key] = s.value
	}
	return values
}

// parseSettings names each key by its section and by the keys that it is indented under. Repeats are joined.
func parseSettings(text string) []setting {
	type parent struct {
		indent int
		prefix string
	}
	var all []setting
	position := map[string]int{}
	parents := []parent{{indent: -1}}
	for i, line := range strings.Split(text, "\n") {
		if m := sectionLine.FindStringSubmatch(line); m != nil {
			parents = []parent{{-1, m[1] + "."}}
		}
		m := settingLine.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		for parents[len(parents)-1].indent >= len(m[1]) {
			parents = parents[:len(parents)-1]
		}
		key := parents[len(parents)-1].prefix + m[2]
		if m[3] == "" {
			parents = append(parents, parent{len(m[1]), key + "."})
		} else if at, repeated := position[key]; repeated {
			all[at].value += ", " + m[3]
		} else {
			position[key] = len(all)
			all = append(all, setting{key, m[3], i + 1})
		}
	}
	return all
}
