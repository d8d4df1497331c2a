package evidence

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/planning/markdown"
)

// Need is something that a test machine must have. Its text is plain, with code spans.
type Need struct {
	Name, Version, Install string
	// Words are what else it is called.
	Words words.List
}

// Covers reports whether a drafter's name for a need means this one.
func (n Need) Covers(name string) bool {
	return strings.EqualFold(n.Name, name) || words.TextOf(name).Has(n.Words)
}

// floors says where each language's manifest gives the oldest version that builds the project.
var floors = map[language.Language]struct {
	manifest string
	version  *regexp.Regexp
}{
	language.Go:         {"go.mod", regexp.MustCompile(`(?m)^go (\d[\d.]*)`)},
	language.Rust:       {"Cargo.toml", regexp.MustCompile(`(?m)^rust-version *= *"([\d.]+)`)},
	language.Python:     {"pyproject.toml", regexp.MustCompile(`(?m)^requires-python *= *"[>=~ ]*([\d.]+)`)},
	language.Java:       {"pom.xml", regexp.MustCompile(`<maven\.compiler\.(?:release|source)>([\d.]+)`)},
	language.JavaScript: {"package.json", nodeFloor},
	language.TypeScript: {"package.json", nodeFloor},
}

var nodeFloor = regexp.MustCompile(`"node": *"[>=^~ ]*(\d[\d.]*)`)

// Toolchain returns what builds a test at that path.
func Toolchain(tree *source.Tree, test string) Need {
	lang := language.Of(test)
	need := Need{Name: lang.Facts().Name + " toolchain", Install: "as for the project's own tests"}
	floor, known := floors[lang]
	if !known {
		return need
	}
	if floor.version == nodeFloor {
		need.Name = "Node.js"
	}
	for _, manifest := range above(tree, test, floor.manifest) {
		if match := floor.version.FindStringSubmatch(textOf(tree, manifest)); match != nil {
			need.Version, need.Install = match[1], "see "+markdown.Code(manifest)
			break
		}
	}
	return need
}

// server is a program that tests commonly need beside the code.
type server struct {
	name string
	// image matches its container image, and words the names of it and of its client libraries.
	image *regexp.Regexp
	words words.List
}

var servers = []server{
	{"PostgreSQL", imageOf("postgres|postgresql"), words.Phrases("postgres*, pgx*, psycopg*, asyncpg, lib pq")},
	{"Redis", imageOf("redis", "valkey"), words.Of("redis ioredis redigo jedis")},
	{"MySQL", imageOf("mysql", "mariadb"), words.Of("mysql pymysql mariadb")},
	{"MongoDB", imageOf("mongo"), words.Of("mongo mongodb pymongo mongoose")},
	{"Kafka", imageOf("kafka", "cp-kafka", "redpanda"), words.Of("kafka rdkafka sarama")},
	{"RabbitMQ", imageOf("rabbitmq"), words.Of("rabbitmq amqp amqplib pika")},
}

// imageOf captures the version of the server's own image. One that stands in for it has numbers of its own.
func imageOf(names string, standIns ...string) *regexp.Regexp {
	const end = `["'\s]|$`
	images := `(?:` + names + `)(?::(?:v?(\d[\d.]*))?|` + end + `)`
	for _, name := range standIns {
		images += `|` + name + `(?::|` + end + `)`
	}
	return regexp.MustCompile(`(?m)image: *["']?(?:[\w.-]+/)*(?:` + images + `)`)
}

// Servers lists the servers that a test of the files needs. A server counts where the project's CI or
// compose file starts it, and the files or the scenario's own text speak of it.
func Servers(tree *source.Tree, files []string, scenario string) []Need {
	var needs []Need
	for _, started := range source.Index(tree, func() startedServers { return findServers(tree) }) {
		speaksOfIt := func(file string) bool { return words.TextOf(textOf(tree, file)).Has(started.Words) }
		if started.Covers(scenario) || slices.ContainsFunc(files, speaksOfIt) || started.isOnly {
			needs = append(needs, started.Need)
		}
	}
	return needs
}

type startedServers []startedServer

type startedServer struct {
	Need
	// isOnly is set for the one server that the project's CI starts, which its tests can be taken to share.
	isOnly bool
}

func findServers(tree *source.Tree) startedServers {
	files := slices.DeleteFunc(slices.Clone(tree.Paths()), func(file string) bool {
		isCompose := strings.Contains(path.Base(file), "compose") && strings.Count(file, "/") < 2
		isYAML := path.Ext(file) == ".yml" || path.Ext(file) == ".yaml"
		return !isYAML || !isCompose && source.RoleOf(file) != source.RoleCI
	})
	var found startedServers
	for _, s := range servers {
		var started startedServer
		for _, file := range files {
			match := s.image.FindStringSubmatch(textOf(tree, file))
			if match != nil && started.Version == "" {
				install := "start it as " + markdown.Code(file) + " does"
				started.Need = Need{Name: s.name, Version: match[1], Install: install, Words: s.words}
			}
		}
		if started.Name != "" {
			found = append(found, started)
		}
	}
	if len(found) == 1 {
		found[0].isOnly = true
	}
	return found
}

var failpointLibrary = regexp.MustCompile(`(?m)\b([\w.]+/[\w/-]*(?:gofail|failpoint))\s+v|^(fail|fail-parallel)\s*[=.]`)

// FailpointLibrary returns the library of failpoints that the project around a file depends on.
func FailpointLibrary(tree *source.Tree, file string) (Need, bool) {
	for _, manifest := range slices.Concat(above(tree, file, "go.mod"), above(tree, file, "Cargo.toml")) {
		if match := failpointLibrary.FindStringSubmatch(textOf(tree, manifest)); match != nil {
			return Need{
				Name: markdown.Code(match[1]+match[2]) + " (failpoint library)", Version: "as pinned",
				Install: "already in " + markdown.Code(manifest), Words: source.FailpointWords,
			}, true
		}
	}
	return Need{}, false
}

// above lists the files of that name in file's folder and in those above it, nearest first.
func above(tree *source.Tree, file, name string) []string {
	var found []string
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		if tree.Has(path.Join(dir, name)) {
			found = append(found, path.Join(dir, name))
		}
		if dir == path.Dir(dir) {
			return found
		}
	}
}

func textOf(tree *source.Tree, file string) string {
	text, _ := tree.Read(file) // a file that cannot be read says nothing
	return text
}
