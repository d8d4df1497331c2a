// Package schema compares two versions of a declared format, and says what
// differs for a reader or writer that still has the old one.
package schema

import (
	"fmt"
	"path"
	"strings"
)

// Kind is the kind of surface that a format belongs to.
type Kind string

// The surfaces that declared formats belong to.
const (
	RPC    Kind = "rpc"
	Wire   Kind = "wire"
	Disk   Kind = "disk"
	Config Kind = "config"
)

// Hazard says how a change can hurt.
type Hazard int

const (
	// Compatible changes are seen by the other version, which can cope with them.
	Compatible Hazard = iota
	// Incompatible changes make the other version fail or misread.
	Incompatible
	// NeedsBackfill changes fail on rows that already exist.
	NeedsBackfill
	// BlocksWrites changes hold a table lock for as long as they scan it.
	BlocksWrites
	// NewDefault changes alter behaviour for those who set nothing.
	NewDefault
)

// Change is one difference between two versions of a format.
type Change struct {
	Kind Kind
	Name string
	Line int
	// AtBase is set where Line counts in the old version.
	AtBase bool
	Effect string
	Hazard Hazard
}

// Compare reads a .proto, SQL or settings file. For any other path it returns nothing.
func Compare(name string, before, after []byte) []Change {
	switch strings.ToLower(path.Ext(name)) {
	case ".proto":
		return compareProto(parseProto(string(before)), parseProto(string(after)))
	case ".sql":
		return compareSQL(name, string(before), string(after))
	case ".yml", ".yaml", ".toml", ".conf", ".ini", ".properties", ".cfg", ".env":
		return compareSettings(string(before), string(after))
	}
	return nil
}

// changes collects the differences of one kind of surface.
type changes struct {
	kind Kind
	list []Change
}

func (c *changes) add(name string, line int, hazard Hazard, format string, args ...any) {
	effect := fmt.Sprintf(format, args...)
	c.list = append(c.list, Change{Kind: c.kind, Name: name, Line: line, Hazard: hazard, Effect: effect})
}

func (c *changes) addAtBase(name string, line int, hazard Hazard, format string, args ...any) {
	c.add(name, line, hazard, format, args...)
	c.list[len(c.list)-1].AtBase = true
}
