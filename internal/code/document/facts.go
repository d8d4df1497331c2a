package document

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Facts spells each value under a node as "path : value". A path is keys with spaces between, and a group that
// names a package has that name after its key and "=". A property of Maven or MSBuild, or a version of a Gradle
// catalog, is spelt where it is used and not where it is set.
func (n *Node) Facts() []string {
	var leaves []leaf
	n.flatten(n.Key, &leaves)
	values, used := map[string][]string{}, map[string]bool{}
	for _, l := range leaves {
		if name := l.sets(); name != "" {
			values[name] = append(values[name], l.value)
		}
	}
	expand := func(use string) string {
		name := strings.Trim(use, "${}()")
		if len(values[name]) != 1 { // which of several holds depends on the build
			return use
		}
		used[name] = true
		return values[name][0]
	}
	for i, l := range leaves {
		if strings.HasSuffix(l.path, " version ref") {
			leaves[i].value = expand(l.value)
		} else if l.sets() == "" && len(values) > 0 {
			leaves[i].value = reference.ReplaceAllStringFunc(l.value, expand)
		}
	}
	var facts []string
	for _, l := range leaves {
		if !used[l.sets()] {
			facts = append(facts, l.path+" : "+l.value)
		}
	}
	return facts
}

type leaf struct{ path, value string }

var reference = regexp.MustCompile(`\$[{(][\w.-]+[})]`)

// sets names the property that a value is given to, if it is one.
func (l leaf) sets() string {
	last := strings.LastIndexByte(l.path, ' ')
	group := l.path[:max(last, 0)]
	if group == "versions" || strings.HasSuffix(group, " properties") || strings.HasSuffix(group, " PropertyGroup") {
		return l.path[last+1:]
	}
	return ""
}

func (n *Node) flatten(path string, leaves *[]leaf) {
	if n.Value != "" || len(n.Children) == 0 {
		*leaves = append(*leaves, leaf{path, n.Value})
	}
	for _, child := range n.Children {
		step := strings.ReplaceAll(child.step(), " ", "")
		if step == "" && len(child.Children) > 0 {
			step = "-"
			*leaves = append(*leaves, leaf{path, step}) // where one element ends and the next starts
		}
		child.flatten(strings.TrimSpace(path+" "+step), leaves)
	}
}

// step is a node's part of a path. A Maven dependency of the tests is called test, and a local crate path.
func (n *Node) step() string {
	key, name := n.Key, cmp.Or(n.Text("Include"), n.Text("Update"), n.Text("module"), n.Text("id"))
	switch {
	case n.Text("artifactId") != "":
		group := n.Text("groupId")
		if i := slices.IndexFunc(n.Children, func(child *Node) bool { return child.Key == "parent" }); i >= 0 {
			group = cmp.Or(group, n.Children[i].Text("groupId"))
		}
		name = group + ":" + n.Text("artifactId")
		if n.Text("scope") == "test" {
			key = "test"
		}
	case n.Text("group") != "" && n.Text("name") != "":
		name = n.Text("group") + ":" + n.Text("name")
	case n.Text("path") != "" && n.Text("version") != "":
		key, name = "path", n.Key
	case n.Text("tag")+n.Text("newTag") != "" && n.Text("git") == "":
		name = cmp.Or(n.Text("repository"), n.Text("newName"), n.Text("name"), n.Text("image"))
	case n.Key == "":
		name = n.Text("name")
	default:
		name = cmp.Or(name, n.Text("package"))
	}
	if name == "" {
		return key
	}
	return key + "=" + name
}

var continuation = regexp.MustCompile(`\\\r?\n\s*--hash`)

// Lines spells a file that no parser reads as its lines. The hashes of a pinned requirement join its line.
func Lines(text string) []string {
	var lines []string
	for line := range strings.Lines(continuation.ReplaceAllString(text, "--hash")) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}
