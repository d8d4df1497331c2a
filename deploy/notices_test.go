package deploy_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEveryLinkedModuleHasItsNotice(t *testing.T) {
	t.Parallel()
	texts := run(t, command(t, "sh", "licenses.sh"))
	listed := regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(read(t, "../THIRD_PARTY_NOTICES.md"), -1)
	linked := strings.Fields(run(t, command(t, "go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}{{end}}{{end}}", "../cmd/testplan")))
	slices.Sort(linked)
	for _, module := range slices.Compact(linked) {
		if !strings.Contains(texts, "======== "+module+"@") {
			t.Errorf("licenses.sh finds no licence for %s", module)
		}
		if !slices.ContainsFunc(listed, func(m []string) bool { return strings.HasPrefix(module+"/", m[1]+"/") }) {
			t.Errorf("THIRD_PARTY_NOTICES.md leaves out %s", module)
		}
	}
}
