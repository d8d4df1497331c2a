package inventory

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/words"
)

// SurfaceKind is a way in which a system can be observed.
type SurfaceKind string

// The kinds of surface, in the order in which a plan lists them.
const (
	SurfaceWire        SurfaceKind = "Wire protocol"
	SurfaceRPC         SurfaceKind = "Request handlers"
	SurfaceRoute       SurfaceKind = "HTTP routes"
	SurfaceAPI         SurfaceKind = "Public API"
	SurfaceDisk        SurfaceKind = "On-disk state"
	SurfaceReplication SurfaceKind = "Replication"
	SurfaceJob         SurfaceKind = "Background jobs"
	SurfaceSettings    SurfaceKind = "Operational controls"
)

var surfaceKinds = []SurfaceKind{
	SurfaceWire, SurfaceRPC, SurfaceRoute, SurfaceAPI, SurfaceDisk, SurfaceReplication, SurfaceJob, SurfaceSettings,
}

// Surface is what one subsystem, or one schema, exposes of one kind.
type Surface struct {
	Kind    SurfaceKind
	Where   string
	Members []Member
}

// Member is a declaration that belongs to a surface.
type Member struct {
	Name, Path string
	Line       int
}

var protoDeclaration = regexp.MustCompile(`^\s*(service|message)\s+(\w+)`)

func (inv *Inventory) findSurfaces(tree *source.Tree, files []*file, schemas []string) {
	found := map[SurfaceKind][]Surface{}
	add := func(kind SurfaceKind, where string, member Member) {
		i := slices.IndexFunc(found[kind], func(surface Surface) bool { return surface.Where == where })
		if i < 0 {
			i, found[kind] = len(found[kind]), append(found[kind], Surface{Kind: kind, Where: where})
		}
		found[kind][i].Members = append(found[kind][i].Members, member)
	}
	for _, schema := range schemas {
		text, _ := tree.Read(schema) // a schema that cannot be read shows no surface
		for i, line := range strings.Split(text, "\n") {
			if match := protoDeclaration.FindStringSubmatch(line); match != nil {
				add(SurfaceWire, schema, Member{match[2], schema, i + 1})
			}
		}
	}
	// The longest functions do a surface's work, so they stand for it.
	longestFirst := slices.Clone(inv.Functions)
	slices.SortStableFunc(longestFirst, func(a, b *Function) int { return b.Lines() - a.Lines() })
	for _, f := range longestFirst {
		if kind := surfaceOf(f); kind != "" {
			add(kind, f.Subsystem.Name, Member{f.Name, f.Path, f.Line})
		}
	}
	for _, f := range files {
		for _, member := range f.settings {
			add(SurfaceSettings, inv.SubsystemOf(f.path).Name, member)
		}
	}
	for _, kind := range surfaceKinds {
		slices.SortStableFunc(found[kind], func(a, b Surface) int { return len(b.Members) - len(a.Members) })
		inv.Surfaces = append(inv.Surfaces, found[kind]...)
	}
}

var (
	commandLineWords = words.Of("cobra")
	replicationNames = words.Phrases("append entr*, vote, heartbeat, replicate, install snapshot, catchup")
	consensusWords   = words.Of("raft* paxos quorum term")
	replicationWords = words.Of("leader follower propose campaign entries snapshot peer peers commit")
	diskWords        = words.Phrases(`fsync, fdatasync, sync all, sync data, write file, open file, write at,
		rename, pwrite`)
	controlNames = words.Of("reload defrag* downgrade drain")
)

func surfaceOf(f *Function) SurfaceKind {
	switch {
	case f.Body.Has(commandLineWords): // a command only calls the surfaces that it speaks of
	case f.Title.Has(replicationNames), f.Body.Has(consensusWords) && f.Body.Count(replicationWords) > 2:
		return SurfaceReplication
	case f.Entry == source.EntryRPC:
		return SurfaceRPC
	case f.Entry == source.EntryRoute:
		return SurfaceRoute
	case f.Entry == source.EntryJob:
		return SurfaceJob
	case f.Body.Has(diskWords):
		return SurfaceDisk
	case f.Public && f.Title.Has(controlNames):
		return SurfaceSettings
	case f.Public && f.Callers() == 0 && f.Lines() > 3 && !strings.Contains("/"+f.Path, "/internal/"):
		// What is exported and has no caller here is there for users.
		return SurfaceAPI
	}
	return ""
}
